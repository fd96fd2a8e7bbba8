using System;
using System.Collections.Generic;

namespace Hordehost
{
    // Gives each body its row of the table. An enemy without one is out of the player's view.
    public sealed partial class Room
    {
        /// <summary>The enemies that have gained or lost a row in this frame.</summary>
        private readonly List<Enemy> moved = new List<Enemy>();
        private Enemy[] byRow = new Enemy[0];

        /// <summary>The latest whose state has come in full. A view's frame has only part of it.</summary>
        private int wholeTick;

        /// <summary>Follows <see cref="EnemyAdded"/> for an enemy that has come into view, and has not just spawned.</summary>
        public event Action<Enemy> EnemyEntered;

        /// <summary>Comes before <see cref="EnemyRemoved"/> for an enemy that has gone out of view, and is still in play.</summary>
        public event Action<Enemy> EnemyLeft;

        /// <summary>Whether the table has a row for each enemy in view. Without state, one that spawns is taken to be.</summary>
        internal bool HidesRowless { get; set; }

        /// <summary>A tick may be recorded again as more of it comes, and some may be skipped.</summary>
        internal void Record(int tick, StateTable table, bool isWhole)
        {
            Tick = tick;
            if (byRow.Length < table.Rows) Array.Resize(ref byRow, 2 * table.Rows);
            var cells = table.Cells;
            var fromTick = Math.Min(wholeTick, tick - 1);
            for (int row = 0, rows = table.Rows; row < rows; row++)
            {
                var id = cells[row * StateTable.Width + StateTable.Id];
                if (row >= seats.Length && id != (byRow[row]?.Id ?? 0)) Assign(row, id);
                if (id != 0) (row < seats.Length ? (Body)seats[row] : byRow[row]).Record(fromTick, tick, cells, row * StateTable.Width);
            }
            if (isWhole) wholeTick = tick;
        }

        /// <summary>Call it after a frame's events, which account for the rows of spawns and despawns.</summary>
        internal void AnnounceVisibility()
        {
            foreach (var enemy in moved)
            {
                if (enemy.Row >= 0 || !Enemies.ContainsKey(enemy.Id)) continue;
                Callbacks.Call(EnemyLeft, enemy);
                Hide(enemy);
            }
            foreach (var enemy in moved)
            {
                if (enemy.Row < 0 || enemy.Kind == null || Enemies.ContainsKey(enemy.Id)) continue;
                Enemies.Put(enemy.Id, enemy);
                Callbacks.Call(EnemyAdded, enemy);
                Callbacks.Call(EnemyEntered, enemy);
                ArriveIfActive(enemy);
            }
            moved.Clear();
        }

        private void RecordAfresh(int tick, StateTable table)
        {
            foreach (var enemy in known.Values) Vacate(enemy);
            wholeTick = tick;
            Record(tick, table, isWhole: true);
            moved.Clear();
        }

        private void Assign(int row, int id)
        {
            if (byRow[row] != null)
            {
                moved.Add(byRow[row]);
                Vacate(byRow[row]);
            }
            if (id == 0) return;
            var enemy = Claim(id);
            Vacate(enemy);
            enemy.Row = row;
            moved.Add(byRow[row] = enemy);
        }

        private void Vacate(Enemy enemy)
        {
            if (enemy.Row >= 0) byRow[enemy.Row] = null;
            enemy.Row = -1;
        }

        private void Hide(Enemy enemy)
        {
            Enemies.Remove(enemy.Id);
            Withdraw(enemy);
        }

        private void ArriveIfActive(Enemy enemy)
        {
            if (enemy.State != EnemyState.Entering && enemy.State != EnemyState.Dead) Arrive(enemy);
        }
    }
}
