using System;
using System.Collections.Generic;
using System.Diagnostics;

namespace Hordehost
{
    /// <summary>
    /// Messages from one thread to another. The writer fills one batch while the reader empties the
    /// other, so nothing is allocated once both have grown.
    /// </summary>
    internal sealed class Mailbox
    {
        private readonly object gate = new object();
        private Batch filling = new Batch(), emptying = new Batch();

        public static double Now() => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

        /// <summary>False if the reader has fallen further behind than this, and the message was dropped.</summary>
        public bool TryPut(ArraySegment<byte> message, int bytesMax, double waitMaxS)
        {
            var now = Now();
            lock (gate)
            {
                var size = filling.Size + message.Count;
                if (size > bytesMax || filling.Letters.Count > 0 && now - filling.Letters.Peek().PostedS > waitMaxS) return false;
                if (size > filling.Bytes.Length) Array.Resize(ref filling.Bytes, 2 * size);
                message.CopyTo(filling.Bytes, filling.Size);
                filling.Letters.Enqueue(new Letter { Start = filling.Size, Size = message.Count, PostedS = now });
                filling.Size = size;
                return true;
            }
        }

        public bool TryTake(out ArraySegment<byte> message, out double ageSeconds)
        {
            if (emptying.Letters.Count == 0) Swap();
            var found = emptying.Letters.TryDequeue(out var letter);
            message = new ArraySegment<byte>(emptying.Bytes, letter.Start, letter.Size);
            ageSeconds = Now() - letter.PostedS;
            return found;
        }

        private void Swap()
        {
            lock (gate)
            {
                var full = filling;
                filling = emptying;
                filling.Size = 0;
                emptying = full;
            }
        }

        private struct Letter
        {
            public int Start, Size;
            public double PostedS;
        }

        private sealed class Batch
        {
            public readonly Queue<Letter> Letters = new Queue<Letter>(64);
            public byte[] Bytes = new byte[16 * 1024];
            public int Size;
        }
    }
}
