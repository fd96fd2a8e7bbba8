using System;
using System.Collections.Generic;
using System.Linq;

namespace Hordehost
{
    public sealed partial class Room
    {
        /// <summary>That of the last snapshot. Nothing is drawn from an earlier level.</summary>
        private string snapshotLevelId;

        /// <summary>While a snapshot is read, its events change the room and are not announced.</summary>
        internal bool Replacing { get; private set; }

        /// <summary>Takes a snapshot, and announces only how it differs from the room that the game knows.</summary>
        internal void Replace(int tick, StateTable table, List<SpawnedEvent> spawns, Action readFacts, bool rewound)
        {
            // After a rewind, an id may be given out again, to another enemy.
            var staying = new HashSet<int>(rewound ? Enumerable.Empty<int>() : spawns.Select(spawn => spawn.Id));
            foreach (var enemy in known.Values.Where(each => !staying.Contains(each.Id)).ToList()) Release(enemy);
            var inView = new HashSet<int>(Enumerable.Range(0, table.Rows).Skip(seats.Length).Select(row => table.Cells[row * StateTable.Width]));
            foreach (var enemy in Enemies.Where(each => !inView.Contains(each.Id)).ToList()) Hide(enemy);
            var newcomers = spawns.Where(spawn => inView.Contains(spawn.Id))
                .Where(spawn => !Enemies.TryGetValue(spawn.Id, out var enemy) || enemy.Kind != spawn.Kind).ToList();
            foreach (var spawn in newcomers)
                if (Enemies.TryGetValue(spawn.Id, out var transformed)) Withdraw(transformed);
            var seated = Players.ToDictionary(player => player, player => player.Name);

            SetObjectsAside(rewound);
            Replacing = HidesRowless = true;
            ClearFacts();
            RecordAfresh(tick, table);
            foreach (var spawn in spawns) Apply(spawn);
            readFacts();
            Replacing = false;

            if (rewound || DrawnTick == 0 || snapshotLevelId != LevelId) DrawnTick = tick;
            snapshotLevelId = LevelId;
            AnnouncePlayers(seated);
            foreach (var spawn in newcomers) Callbacks.Call(EnemyAdded, Enemies[spawn.Id]);
            foreach (var enemy in Enemies) ArriveIfActive(enemy);
            AnnounceObjects();
            Callbacks.Call(Replaced);
        }

        private void ClearFacts()
        {
            Players.Clear();
            Projectiles.Clear();
            Lures.Clear();
            Telegraphs.Clear();
            Props.Clear();
            Latest.Clear();
            EnterLevel();
            foreach (var player in seats) player.Props.Clear();
            foreach (var player in seats) player.Statuses.Clear();
            foreach (var player in seats) player.Grab = null;
            foreach (var enemy in known.Values) enemy.ClearFacts();
        }

        private void AnnouncePlayers(Dictionary<Player, string> before)
        {
            var staying = Players.Where(player => before.TryGetValue(player, out var name) && name == player.Name).ToList();
            foreach (var player in before.Keys.Except(staying)) Dismiss(player);
            foreach (var player in Players.Except(staying)) Callbacks.Call(PlayerAdded, player);
        }
    }
}
