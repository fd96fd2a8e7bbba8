using System;

namespace Hordehost
{
    /// <summary>An event's place in the room's stream. One that came in a snapshot has a <c>Seq</c> of 0.</summary>
    public struct Stamp
    {
        public readonly long Seq;
        public readonly int Tick;
        private readonly int tickRate;

        internal Stamp(long seq, int tick, int tickRate)
        {
            Seq = seq;
            Tick = tick;
            this.tickRate = tickRate;
        }

        public double Seconds => (double)Tick / tickRate;

        internal Value Describe(string name) =>
            (Seq == 0 ? Value.Map() : Value.Map().With("seq", Seq).With("tick", Tick).With("t", Math.Round(Seconds, 4))).With("event", name);
    }

    public interface IEvent
    {
        Stamp Stamp { get; }

        /// <summary>Its name in the protocol, such as <c>enemy_died</c>.</summary>
        string EventName { get; }

        /// <summary>Its form in the JSON format.</summary>
        Value ToValue();
    }

    /// <summary>The room's events, each once and in order. They are values, and safe to keep.</summary>
    public sealed partial class Events
    {
        private readonly Room room;

        internal Events(Room room) => this.room = room;

        /// <summary>Every event, as for a log. Listening here boxes each one.</summary>
        public event Action<IEvent> Any;

        internal void Take(Reader reader, Stamp stamp)
        {
            var count = reader.Array() - 1;
            Dispatch(reader.Int(), reader, count, stamp);
        }

        /// <summary>One that the room has from its snapshot. Only a <c>custom</c> is news to its own listeners.</summary>
        internal void AnnounceEarly(IEvent e)
        {
            if (e is CustomEvent custom) room.Callbacks.Call(Custom, custom);
            room.Callbacks.Call(Any, e);
        }

        private void Announce<T>(Action<T> listener, T e) where T : struct, IEvent
        {
            if (room.Replacing) return;
            room.Callbacks.Call(listener, e);
            if (Any != null) room.Callbacks.Call<IEvent>(Any, e);
        }
    }
}
