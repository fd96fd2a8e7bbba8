using System;
using System.Collections.Generic;
using System.Linq;

namespace Hordehost
{
    /// <summary>A room and its events without a socket: give it one seat's messages, in order.</summary>
    public sealed class Feed
    {
        internal readonly Reader Reader = new Reader();

        private readonly StateTable table = new StateTable();
        private readonly ViewTable view;
        private readonly Action<ArraySegment<byte>> receive;
        private int? seat;
        private bool rewound;

        public Feed()
        {
            Events = new Events(Room);
            view = new ViewTable(table);
            receive = Take;
        }

        public Room Room { get; } = new Room();
        public Events Events { get; }

        /// <summary>The number of the last event, or null until a snapshot gives one.</summary>
        public long? Seq { get; private set; }

        /// <summary>Takes a message in the binary format. Those that do not change the room are ignored.</summary>
        public void Receive(ArraySegment<byte> message) => Room.Callbacks.Run(receive, message);

        internal bool IsComplete(int tick) => view.IsComplete(tick);

        internal void Take(WelcomeMessage welcome)
        {
            seat = welcome.Seat;
            Reader.Names = welcome.Scenario["names"].Items.Select(name => name.AsString()).ToArray();
            Room.Adopt(welcome.Scenario);
            rewound |= welcome.Rewound;
            if (rewound) Seq = null;
        }

        internal void Take(SnapshotMessage snapshot)
        {
            var stamp = new Stamp(0, snapshot.Tick, Room.TickRate);
            var spawns = new List<SpawnedEvent>();
            Reader.Start(snapshot.Spawns);
            for (var left = Reader.Array(); left > 0; left--) spawns.Add(new SpawnedEvent(Reader, Reader.Array(), stamp));
            table.Load(snapshot.Table);
            view.Begin(snapshot.Tick, Room.SeatCount);
            Seq = snapshot.Seq;
            Room.Replace(snapshot.Tick, table, spawns, () => TakeFacts(snapshot.Facts, stamp), rewound);
            rewound = false;
        }

        internal void Take(FrameMessage frame)
        {
            if (frame.IsExact())
            {
                table.Advance(frame.Cells, frame.Motion);
                view.ExactTick = frame.Tick;
            }
            else if (frame.HasState()) view.Write(frame.Tick, frame.Cells);
            if (frame.HasState()) Room.Record(frame.Tick, table, isWhole: frame.IsExact());
            Room.HidesRowless = frame.HasState() && !frame.IsExact();
            Reader.Start(frame.Events);
            for (var seq = frame.Seq - Reader.Array() + 1; seq <= frame.Seq; seq++)
            {
                if (seq <= Seq) Reader.Skip(1);
                else Events.Take(Reader, new Stamp((Seq = seq).Value, frame.Tick, Room.TickRate));
            }
            Room.AnnounceVisibility();
            if (frame.IsExact()) Room.EndTick();
        }

        /// <summary>Whether it completes a new tick, which the caller then ends.</summary>
        internal bool Take(MotionMessage motion)
        {
            if (seat == null || motion.Tick <= view.ExactTick) return false;
            var isNew = view.Correct(motion, seat.Value);
            Room.Record(view.Tick, table, isWhole: isNew);
            return isNew;
        }

        private void TakeFacts(ArraySegment<byte> facts, Stamp stamp)
        {
            Reader.Start(facts);
            for (var left = Reader.Array(); left > 0; left--) Events.Take(Reader, stamp);
        }

        private void Take(ArraySegment<byte> message)
        {
            switch (Reader.Open(message, out var count))
            {
                case HostCode.Frame: Take(new FrameMessage(Reader, count)); break;
                case HostCode.Motion: if (Take(new MotionMessage(Reader, count))) Room.EndTick(); break;
                case HostCode.Snapshot: Take(new SnapshotMessage(Reader, count)); break;
                case HostCode.Welcome: Take(new WelcomeMessage(Reader, count)); break;
            }
        }
    }
}
