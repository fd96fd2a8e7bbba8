using System.Collections;
using System.Collections.Generic;

namespace Hordehost
{
    /// <summary>A read-only table. A <c>foreach</c> over its items allocates nothing.</summary>
    public sealed class Keyed<TKey, TItem> : IReadOnlyCollection<TItem>
    {
        private readonly Dictionary<TKey, TItem> items = new Dictionary<TKey, TItem>();

        public int Count => items.Count;
        public Dictionary<TKey, TItem>.KeyCollection Keys => items.Keys;
        public TItem this[TKey key] => items[key];
        public bool ContainsKey(TKey key) => items.ContainsKey(key);
        public bool TryGetValue(TKey key, out TItem item) => items.TryGetValue(key, out item);
        public Dictionary<TKey, TItem>.ValueCollection.Enumerator GetEnumerator() => items.Values.GetEnumerator();
        IEnumerator<TItem> IEnumerable<TItem>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        internal void Put(TKey key, TItem item) => items[key] = item;
        internal bool Remove(TKey key) => items.Remove(key);
        internal void Clear() => items.Clear();
    }
}
