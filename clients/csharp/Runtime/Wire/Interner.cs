using System;
using System.Collections.Generic;

namespace Hordehost
{
    /// <summary>Remembers what short runs of bytes decoded to, so that a repeat allocates nothing.</summary>
    internal sealed class Interner<T>
    {
        private const int BytesMax = 256, EntriesMax = 1024;

        private readonly Dictionary<long, Entry> entries = new Dictionary<long, Entry>();
        private readonly Func<ArraySegment<byte>, T> decode;

        public Interner(Func<ArraySegment<byte>, T> decode) => this.decode = decode;

        public T Get(ArraySegment<byte> bytes)
        {
            if (bytes.Count > BytesMax) return decode(bytes);
            long hash = bytes.Count;
            for (var at = 0; at < bytes.Count; at++) hash = unchecked(hash * 1099511628211 + bytes[at]);
            if (entries.TryGetValue(hash, out var entry) && entry.Matches(bytes)) return entry.Item;
            if (entries.Count == EntriesMax) entries.Clear();
            entries[hash] = entry = new Entry { Bytes = bytes.ToArray(), Item = decode(bytes) };
            return entry.Item;
        }

        private struct Entry
        {
            public byte[] Bytes;
            public T Item;

            public bool Matches(ArraySegment<byte> other)
            {
                if (other.Count != Bytes.Length) return false;
                for (var at = 0; at < Bytes.Length; at++)
                    if (Bytes[at] != other[at]) return false;
                return true;
            }
        }
    }
}
