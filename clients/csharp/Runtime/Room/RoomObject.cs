using System;

namespace Hordehost
{
    /// <summary>A wall, a trap, a pickup, or anything else of the scenario's <c>objects</c>.</summary>
    public sealed class RoomObject
    {
        private readonly Room room;
        private Vec3 start;
        private int fromTick, arrivesTick;

        internal RoomObject(Room room, int id)
        {
            this.room = room;
            Id = id;
        }

        public int Id { get; }
        public string Type { get; internal set; }

        /// <summary>Yours, for the game object that shows it.</summary>
        public object Tag { get; set; }

        /// <summary>Of the middle of its bottom. While it glides, this is where it will arrive.</summary>
        public Vec3 Position { get; private set; }

        /// <summary>In degrees: 0 faces +z, and 90 faces +x.</summary>
        public float Yaw { get; internal set; }
        public int Health { get; internal set; }

        /// <summary>When its lifetime is over.</summary>
        public int? EndsTick { get; internal set; }

        /// <summary>The player to whom a pickup is flying.</summary>
        public int? Seat { get; private set; }

        /// <summary>Where to draw it now.</summary>
        public Vec3 DrawnPosition
        {
            get
            {
                var end = Position;
                if (Seat != null && room.Players.TryGetValue(Seat.Value, out var player)) end = player.DrawnPosition;
                if (room.DrawnTick >= arrivesTick) return end;
                var share = Math.Max(room.DrawnTick - fromTick, 0) / Math.Max(arrivesTick - fromTick, 1);
                return start + (end - start) * (float)share;
            }
        }

        internal void Move(Vec3 start, Vec3 end, int? seat, int fromTick, int arrivesTick)
        {
            this.start = start;
            this.fromTick = fromTick;
            this.arrivesTick = arrivesTick;
            Position = end;
            Seat = seat;
        }
    }
}
