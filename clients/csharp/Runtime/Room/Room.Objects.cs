using System;
using System.Collections.Generic;
using System.Linq;

namespace Hordehost
{
    public sealed partial class Room
    {
        /// <summary>While a snapshot is read: the objects that the game knows, and that it has yet to name.</summary>
        private readonly Dictionary<int, RoomObject> unconfirmed = new Dictionary<int, RoomObject>();
        private readonly List<RoomObject> unannounced = new List<RoomObject>();

        public event Action<RoomObject> ObjectAdded;
        public event Action<RoomObject> ObjectRemoved;

        public Keyed<int, RoomObject> Objects { get; } = new Keyed<int, RoomObject>();

        internal void Apply(ObjectPlacedEvent e) => Place(e.Id, e.Type, e.Position, e.Yaw, e.Health, e.EndsTick);
        internal void Apply(ObjectsClearedEvent e) => RemoveObjects();
        internal void Apply(ObjectDamagedEvent e) { if (Objects.TryGetValue(e.Id, out var it)) it.Health = e.Health; }
        internal void Apply(ObjectRepairedEvent e) { if (Objects.TryGetValue(e.Id, out var it)) it.Health = e.Health; }
        internal void Apply(ObjectRemovedEvent e) { if (Objects.TryGetValue(e.Id, out var it)) Remove(it); }

        internal void Apply(ObjectsListedEvent e)
        {
            var cm = e.Centimetres;
            for (var at = 0; at < Math.Min(e.Ids.Count, cm.Count / 3); at++)
            {
                var position = Vec3.FromCentimetres(cm[3 * at], cm[3 * at + 1], cm[3 * at + 2]);
                Place(e.Ids[at], e.Type, position, 0, 0, at < e.EndsTicks.Count ? e.EndsTicks[at] : default(int?));
            }
        }

        internal void Apply(ObjectMovedEvent e)
        {
            if (!Objects.TryGetValue(e.Id, out var it)) return;
            it.Move(e.Start, e.Position, null, e.FromTick, e.ArrivesTick);
            it.Yaw = e.Yaw;
        }

        internal void Apply(ObjectAttractedEvent e)
        {
            if (Objects.TryGetValue(e.Id, out var it)) it.Move(e.Start, e.Start, e.Seat, e.FromTick, e.ArrivesTick);
        }

        private void Place(int id, string type, Vec3 position, float yaw, int health, int? endsTick)
        {
            var isKnown = unconfirmed.Remove(id, out var it);
            if (!isKnown) it = new RoomObject(this, id) { Type = type };
            it.Move(position, position, null, 0, 0);
            it.Yaw = yaw;
            it.Health = health;
            it.EndsTick = endsTick;
            Objects.Put(id, it);
            if (!Replacing) Callbacks.Call(ObjectAdded, it);
            else if (!isKnown) unannounced.Add(it);
        }

        private void Remove(RoomObject it)
        {
            Objects.Remove(it.Id);
            Callbacks.Call(ObjectRemoved, it);
        }

        private void RemoveObjects()
        {
            foreach (var it in Objects.ToList()) Remove(it);
        }

        /// <summary>After a rewind, an id may be given out again, to another object.</summary>
        private void SetObjectsAside(bool rewound)
        {
            if (rewound) RemoveObjects();
            foreach (var it in Objects) unconfirmed[it.Id] = it;
            Objects.Clear();
        }

        private void AnnounceObjects()
        {
            foreach (var it in unconfirmed.Values) Callbacks.Call(ObjectRemoved, it);
            foreach (var it in unannounced) Callbacks.Call(ObjectAdded, it);
            unconfirmed.Clear();
            unannounced.Clear();
        }
    }
}
