using System;
using System.Runtime.CompilerServices;

namespace Hordehost
{
    /// <summary>A player or an enemy.</summary>
    public abstract class Body
    {
        private const int History = 32;

        private readonly Sample[] samples = new Sample[History];
        private readonly Room room;
        private readonly int turn;
        private int firstTick, lastTick;

        /// <summary>The recent ticks on which it was put somewhere, each at its place in the history.</summary>
        private int[] teleportTicks;

        /// <summary>How far off its real path it was drawn, and when.</summary>
        private Vec3 offset;
        private double offsetTick = double.NegativeInfinity;

        internal int KindNumber, StateNumber;

        internal Body(Room room, int turn)
        {
            this.room = room;
            this.turn = turn;
        }

        /// <summary>Yours, for the game object that shows it. It is cleared after the removal is announced.</summary>
        public object Tag { get; set; }

        public int Health { get; private set; }

        /// <summary>What the game's rules have set on it.</summary>
        public Keyed<string, Value> Props { get; } = new Keyed<string, Value>();

        /// <summary>Where its feet are at the latest tick.</summary>
        public Vec3 Position => At(lastTick).Position;

        /// <summary>In degrees: 0 faces +z, and 90 faces +x.</summary>
        public float Facing => (At(lastTick).Facing & turn - 1) * 360f / turn;

        /// <summary>
        /// Where to draw it now: between two ticks, a little in the past. A teleport has no between. If a
        /// frame is late, it moves on for a moment, and then returns to its real path smoothly.
        /// </summary>
        public Vec3 DrawnPosition => room.DrawnTick < offsetTick + BlendTicks && room.DrawnTick >= offsetTick
            ? OnPath() + offset * (float)(1 - (room.DrawnTick - offsetTick) / BlendTicks)
            : OnPath();

        /// <summary>Which way to draw it now. It turns the short way round.</summary>
        public float DrawnFacing
        {
            get
            {
                if (room.DrawnTick >= lastTick) return Facing;
                var share = Between(out var before, out var after);
                var start = samples[before].Facing & turn - 1;
                var degrees = (start + Swing(start, samples[after].Facing) * share) * 360 / turn;
                return degrees < 0 ? degrees + 360 : degrees < 360 ? degrees : degrees - 360;
            }
        }

        internal Sample Exact => At(lastTick);
        private double BlendTicks => Constants.BlendS * room.TickRate;

        /// <summary>What it has of the ticks after <paramref name="fromTick"/> is replaced, by a straight line to this one.</summary>
        internal void Record(int fromTick, int tick, int[] cells, int row)
        {
            var drawnTick = room.DrawnTick;
            var mayJump = (drawnTick > fromTick || drawnTick > lastTick) && HasState && drawnTick <= lastTick + 1 + Constants.ExtrapolationS * room.TickRate;
            var drawn = mayJump ? DrawnPosition : default(Vec3);
            if (lastTick < fromTick || lastTick > tick || tick - fromTick >= History) firstTick = tick;
            if (lastTick > tick) offsetTick = double.NegativeInfinity;
            lastTick = tick;
            ref var sample = ref samples[tick & History - 1];
            sample.X = cells[row + StateTable.X];
            sample.Y = cells[row + StateTable.Y];
            sample.Z = cells[row + StateTable.Z];
            sample.Facing = cells[row + StateTable.Facing];
            KindNumber = cells[row + StateTable.Kind];
            StateNumber = cells[row + StateTable.State];
            Health = cells[row + StateTable.Health];
            if (tick - fromTick > 1) Bridge(Math.Max(fromTick, firstTick));
            if (mayJump) BlendFrom(drawn, fromTick);
        }

        internal void NoteTeleport(int tick)
        {
            teleportTicks = teleportTicks ?? new int[History];
            teleportTicks[tick & History - 1] = tick;
            offsetTick = double.NegativeInfinity;
        }

        internal bool HasState => lastTick >= 0;

        /// <summary>Forgets its past, and stands at a place until its row is known.</summary>
        internal void Reset(Vec3 at)
        {
            firstTick = lastTick = -2;
            offsetTick = double.NegativeInfinity;
            samples[lastTick & History - 1] = Sample.Of(at);
            StateNumber = Health = 0;
        }

        internal static void Set(Keyed<string, Value> props, string key, Value value)
        {
            if (value.IsNull) props.Remove(key);
            else props.Put(key, value);
        }

        private Sample At(int tick) => samples[tick & History - 1];

        private int Swing(int from, int to) => (to - from + turn / 2 & turn - 1) - turn / 2;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private Vec3 OnPath()
        {
            var share = Between(out var before, out var after);
            ref var start = ref samples[before];
            ref var end = ref samples[after];
            return new Vec3(
                (start.X + (end.X - start.X) * share) / 100,
                (start.Y + (end.Y - start.Y) * share) / 100,
                (start.Z + (end.Z - start.Z) * share) / 100);
        }

        /// <summary>The places in the history of the ticks around the drawn one, and how far it is between them: over 1 past the latest.</summary>
        private float Between(out int before, out int after)
        {
            var drawnTick = room.DrawnTick;
            if (drawnTick > lastTick) drawnTick = Math.Min(drawnTick, lastTick + Constants.ExtrapolationS * room.TickRate);
            var tick = Math.Min((int)drawnTick, lastTick - 1);
            var oldest = Math.Max(firstTick, lastTick - History + 1);
            before = Math.Max(tick, oldest) & History - 1;
            after = Math.Max(tick + 1, oldest) & History - 1;
            var isTeleport = teleportTicks?[after] == tick + 1 || IsOutOfReach(ref samples[before], ref samples[after], 1);
            return !isTeleport ? (float)(drawnTick - tick) : drawnTick < lastTick ? 0 : 1;
        }

        /// <summary>Fills in the ticks between an earlier one and the latest.</summary>
        private void Bridge(int fromTick)
        {
            Sample start = At(fromTick), end = At(lastTick);
            var span = lastTick - fromTick;
            var jumpTick = TeleportAfter(fromTick) ?? (IsOutOfReach(ref start, ref end, span) ? lastTick : default(int?));
            for (var step = 1; step < span; step++)
                samples[fromTick + step & History - 1] = jumpTick != null ? (fromTick + step < jumpTick ? start : end) : new Sample
                {
                    X = start.X + (end.X - start.X) * step / span,
                    Y = start.Y + (end.Y - start.Y) * step / span,
                    Z = start.Z + (end.Z - start.Z) * step / span,
                    Facing = start.Facing + Swing(start.Facing, end.Facing) * step / span,
                };
        }

        /// <summary>It was drawn there before the latest state came. Lets it go on from there.</summary>
        private void BlendFrom(Vec3 drawn, int fromTick)
        {
            offset = drawn - OnPath();
            var isTeleport = TeleportAfter(fromTick) != null || offset.Length > Constants.TeleportMps / room.TickRate;
            offsetTick = isTeleport ? double.NegativeInfinity : room.DrawnTick;
        }

        private int? TeleportAfter(int fromTick)
        {
            for (var tick = Math.Max(fromTick, lastTick - History) + 1; teleportTicks != null && tick <= lastTick; tick++)
                if (teleportTicks[tick & History - 1] == tick) return tick;
            return null;
        }

        private bool IsOutOfReach(ref Sample start, ref Sample end, int ticks)
        {
            double x = end.X - start.X, y = end.Y - start.Y, z = end.Z - start.Z, reach = ticks * 100 * Constants.TeleportMps / room.TickRate;
            return x * x + y * y + z * z > reach * reach;
        }

        /// <summary>In centimetres, and in the table's steps of a turn.</summary>
        internal struct Sample
        {
            public int X, Y, Z, Facing;

            public Vec3 Position => Vec3.FromCentimetres(X, Y, Z);

            public static Sample Of(Vec3 at) => new Sample
            {
                X = (int)Math.Round(at.X * 100.0),
                Y = (int)Math.Round(at.Y * 100.0),
                Z = (int)Math.Round(at.Z * 100.0),
            };
        }
    }

    public sealed class Player : Body
    {
        internal Player(Room room, int seat) : base(room, StateTable.PlayerTurn)
        {
            Seat = seat;
            Reset(default(Vec3));
        }

        public int Seat { get; }
        public string Name { get; internal set; }
        public PlayerState State => (PlayerState)StateNumber;

        /// <summary>While an enemy holds them.</summary>
        public GrabbedEvent? Grab { get; internal set; }

        /// <summary>The latest event of each status that they have, by its name.</summary>
        public Keyed<string, PlayerStatusEvent> Statuses { get; } = new Keyed<string, PlayerStatusEvent>();
    }

    /// <summary>An enemy in play. Once it has been removed, the same object stands for a later one.</summary>
    public sealed class Enemy : Body
    {
        /// <summary>Its place in the table, or -1.</summary>
        internal int Row = -1;

        internal Enemy(Room room) : base(room, StateTable.EnemyTurn) { }

        public int Id { get; internal set; }
        public string Kind { get; internal set; }

        /// <summary>This, <see cref="Speed"/> and <see cref="Kind"/> are its spawn's, until it is transformed.</summary>
        public int MaxHealth { get; internal set; }
        public float Speed { get; internal set; }
        public EnemyState State => (EnemyState)StateNumber;

        /// <summary>Whether its entrance is over.</summary>
        public bool HasArrived { get; internal set; }

        /// <summary>How much damage its shield has yet to take.</summary>
        public int Shield { get; internal set; }

        /// <summary>The event that brought it, with its look and its entrance.</summary>
        public SpawnedEvent Spawn { get; internal set; }

        /// <summary>Its mark, while that is up.</summary>
        public TelegraphedEvent? Telegraph { get; internal set; }

        /// <summary>The last that it got, which holds until its <c>EndsTick</c>.</summary>
        public SlowedEvent? Slowed { get; internal set; }

        /// <summary>The last that it got, which holds until its <c>EndsTick</c>.</summary>
        public BurningEvent? Burning { get; internal set; }

        /// <summary>The latest event of each status that it has, by its name.</summary>
        public Keyed<string, EnemyStatusEvent> Statuses { get; } = new Keyed<string, EnemyStatusEvent>();

        internal void SetKind(string kind, int maxHealth, float speed)
        {
            Kind = kind;
            MaxHealth = maxHealth;
            Speed = speed;
        }

        /// <summary>Forgets all that a snapshot tells anew.</summary>
        internal void ClearFacts()
        {
            Props.Clear();
            Statuses.Clear();
            Shield = 0;
            Telegraph = null;
            Slowed = null;
            Burning = null;
        }

        internal void Become(int id)
        {
            Id = id;
            Kind = null;
            HasArrived = false;
            ClearFacts();
            Reset(default(Vec3));
        }
    }
}
