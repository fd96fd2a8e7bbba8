using System;
using System.Collections.Generic;
using System.Linq;

namespace Hordehost
{
    /// <summary>
    /// The room as of the latest tick. Its own events say what to show and hide, whether the change came
    /// as an event or in a snapshot, so a game that follows them needs no code for joins and reconnects.
    /// </summary>
    public sealed partial class Room
    {
        internal readonly Callbacks Callbacks = new Callbacks();

        /// <summary>The enemies in play, in view or not, and those whose row has come ahead of their event.</summary>
        private readonly Dictionary<int, Enemy> known = new Dictionary<int, Enemy>();
        private readonly Stack<Enemy> spare = new Stack<Enemy>();
        private Player[] seats = new Player[0];

        internal Room() { }

        /// <summary>An enemy is in play and in view: take an object from your pool.</summary>
        public event Action<Enemy> EnemyAdded;

        /// <summary>Its entrance is over, or was over when you joined. One that dies first never arrives.</summary>
        public event Action<Enemy> EnemyArrived;

        /// <summary>It is gone, or out of view: put its object back.</summary>
        public event Action<Enemy> EnemyRemoved;

        public event Action<Player> PlayerAdded;
        public event Action<Player> PlayerRemoved;

        /// <summary>A tick's state and events have all been taken.</summary>
        public event Action Ticked;

        /// <summary>A snapshot replaced the room: on each join and return, and to repair it.</summary>
        public event Action Replaced;

        public int TickRate { get; private set; }
        public int Tick { get; private set; }

        /// <summary>The moment at which <see cref="Body.DrawnPosition"/> is taken. A client sets it in each poll.</summary>
        public double DrawnTick { get; set; }

        public Keyed<int, Player> Players { get; } = new Keyed<int, Player>();

        /// <summary>Those in view, which is all of them unless the scenario or its rules hide some.</summary>
        public Keyed<int, Enemy> Enemies { get; } = new Keyed<int, Enemy>();
        public Keyed<int, ProjectileLaunchedEvent> Projectiles { get; } = new Keyed<int, ProjectileLaunchedEvent>();
        public Keyed<int, LurePlacedEvent> Lures { get; } = new Keyed<int, LurePlacedEvent>();

        /// <summary>The marks that show: enemies' by their ids, and those of the game's rules below 0.</summary>
        public Keyed<int, TelegraphedEvent> Telegraphs { get; } = new Keyed<int, TelegraphedEvent>();
        public Keyed<string, Value> Props { get; } = new Keyed<string, Value>();
        public Latest Latest { get; } = new Latest();
        public int? Leader => Latest.Leader?.Seat;

        /// <summary>Where to draw a projectile now.</summary>
        public Vec3 DrawnPosition(ProjectileLaunchedEvent shot)
        {
            var seconds = (float)Math.Max(0, (DrawnTick - shot.FromTick) / TickRate);
            return shot.Position + shot.Velocity * seconds - new Vec3(0, shot.Gravity * seconds * seconds / 2, 0);
        }

        /// <summary>Whether a bot plays a seat, even as a stand-in.</summary>
        public bool IsBot(int seat) =>
            Latest.Bots is BotsChangedEvent bots && (bots.Teammates.Contains(seat) || bots.StandIns.Contains(seat) || bots.Clients.Contains(seat));

        internal int SeatCount => seats.Length;
        internal int WaveOf(string spawner) => Latest.Spawner.TryGetValue(spawner, out var latest) ? latest.Wave : 0;

        internal void Adopt(Value scenario)
        {
            welcomed = scenario;
            EnterLevel();
            TickRate = scenario["tick_rate"].AsInt();
            seats = Enumerable.Range(0, scenario["seats"].AsInt())
                .Select(seat => seats.ElementAtOrDefault(seat) ?? new Player(this, seat)).ToArray();
        }

        internal void EndTick() => Callbacks.Call(Ticked);

        /// <summary>Most events leave nothing to keep. The overloads below take the others.</summary>
        internal void Apply<T>(T e) { }

        internal void Apply(SpawnedEvent e)
        {
            var enemy = Claim(e.Id);
            enemy.Spawn = e;
            enemy.SetKind(e.Kind, e.Health, e.Speed);
            if (!enemy.HasState) enemy.Reset(e.Start);
            if (HidesRowless && enemy.Row < 0) return;
            Enemies.Put(e.Id, enemy);
            if (!Replacing) Callbacks.Call(EnemyAdded, enemy);
        }

        internal void Apply(PlayerJoinedEvent e)
        {
            seats[e.Seat].Name = e.Name;
            Players.Put(e.Seat, seats[e.Seat]);
            if (!Replacing) Callbacks.Call(PlayerAdded, seats[e.Seat]);
        }

        internal void Apply(PlayerLeftEvent e)
        {
            Latest.Forget(e.Seat);
            if (Players.Remove(e.Seat)) Dismiss(seats[e.Seat]);
            seats[e.Seat].Props.Clear();
            seats[e.Seat].Statuses.Clear();
        }

        /// <summary>The game is told to swap its object, as if one enemy had gone and another come.</summary>
        internal void Apply(TransformedEvent e)
        {
            if (!known.TryGetValue(e.Id, out var enemy)) return;
            bool isShown = Enemies.ContainsKey(e.Id), hadArrived = enemy.HasArrived;
            if (isShown) Withdraw(enemy);
            enemy.SetKind(e.Kind, e.Health, e.Speed);
            if (isShown) Callbacks.Call(EnemyAdded, enemy);
            if (hadArrived) Arrive(enemy);
        }

        internal void Apply(TelegraphedEvent e)
        {
            Telegraphs.Put(e.Id, e);
            if (known.TryGetValue(e.Id, out var enemy)) enemy.Telegraph = e;
        }

        internal void Apply(TelegraphEndedEvent e)
        {
            Telegraphs.Remove(e.Id);
            if (known.TryGetValue(e.Id, out var enemy)) enemy.Telegraph = null;
        }

        internal void Apply(PlayerStatusEvent e)
        {
            if (e.Stacks > 0) seats[e.Seat].Statuses.Put(e.Status, e);
            else seats[e.Seat].Statuses.Remove(e.Status);
        }

        internal void Apply(EnemyStatusEvent e)
        {
            if (!known.TryGetValue(e.Id, out var enemy)) return;
            if (e.Stacks > 0) enemy.Statuses.Put(e.Status, e);
            else enemy.Statuses.Remove(e.Status);
        }

        internal void Apply(MovementChangedEvent e)
        {
            if (e.Reason == "respawn" || e.Reason == "teleport") seats[e.Seat].NoteTeleport(e.Stamp.Tick);
        }

        internal void Apply(ArrivedEvent e) { if (Enemies.TryGetValue(e.Id, out var enemy)) Arrive(enemy); }
        internal void Apply(DespawnedEvent e) { if (known.TryGetValue(e.Id, out var enemy)) Release(enemy); }
        internal void Apply(EnemyDiedEvent e) { if (known.TryGetValue(e.Id, out var enemy)) { enemy.Statuses.Clear(); enemy.Shield = 0; } }
        internal void Apply(ShieldedEvent e) { if (known.TryGetValue(e.Id, out var enemy)) enemy.Shield = e.Shield; }
        internal void Apply(GrabbedEvent e) => seats[e.Seat].Grab = e;
        internal void Apply(ReleasedEvent e) => seats[e.Seat].Grab = null;
        internal void Apply(SlowedEvent e) { if (known.TryGetValue(e.Id, out var enemy)) enemy.Slowed = e; }
        internal void Apply(BurningEvent e) { if (known.TryGetValue(e.Id, out var enemy)) enemy.Burning = e; }
        internal void Apply(EnemyPropertyEvent e) { if (known.TryGetValue(e.Id, out var enemy)) Body.Set(enemy.Props, e.Key, e.Value); }
        internal void Apply(PlayerPropertyEvent e) => Body.Set(seats[e.Seat].Props, e.Key, e.Value);
        internal void Apply(RoomPropertyEvent e) => Body.Set(Props, e.Key, e.Value);
        internal void Apply(LurePlacedEvent e) => Lures.Put(e.Id, e);
        internal void Apply(LureEndedEvent e) => Lures.Remove(e.Id);
        internal void Apply(ProjectileLaunchedEvent e) => Projectiles.Put(e.Id, e);
        internal void Apply(ProjectileEndedEvent e) => Projectiles.Remove(e.Id);

        private Enemy Claim(int id)
        {
            if (known.TryGetValue(id, out var enemy)) return enemy;
            known[id] = enemy = spare.Count > 0 ? spare.Pop() : new Enemy(this);
            enemy.Become(id);
            return enemy;
        }

        private void Arrive(Enemy enemy)
        {
            if (enemy.HasArrived) return;
            enemy.HasArrived = true;
            Callbacks.Call(EnemyArrived, enemy);
        }

        private void Withdraw(Enemy enemy)
        {
            Callbacks.Call(EnemyRemoved, enemy);
            enemy.Tag = null;
            enemy.HasArrived = false;
        }

        private void Release(Enemy enemy)
        {
            known.Remove(enemy.Id);
            if (Enemies.Remove(enemy.Id)) Callbacks.Call(EnemyRemoved, enemy);
            enemy.Tag = null;
            enemy.Id = 0;
            Vacate(enemy);
            spare.Push(enemy);
        }

        private void Dismiss(Player player)
        {
            Callbacks.Call(PlayerRemoved, player);
            player.Tag = null;
        }
    }
}
