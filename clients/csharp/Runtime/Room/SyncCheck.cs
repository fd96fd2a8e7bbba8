using System;
using System.Collections.Generic;

namespace Hordehost
{
    /// <summary>Answers digests. A view travels only if something differs.</summary>
    internal sealed class SyncCheck
    {
        private const float SpawnToleranceM = 0.1f;

        private readonly Room room;
        private readonly View view = new View();
        private readonly HashSet<int> seen = new HashSet<int>();
        private HashSet<int> differing = new HashSet<int>(), differed = new HashSet<int>();

        public SyncCheck(Room room) => this.room = room;

        /// <summary>The answer to the last digest.</summary>
        public DigestReplyMessage Reply { get; } = new DigestReplyMessage();

        /// <summary>
        /// Without <paramref name="describe"/>, or if it throws, the room itself is checked. While a motion is
        /// on its way, the room is not complete, and its positions cannot be those of the checksum.
        /// </summary>
        public void Answer(DigestMessage digest, bool isComplete, Action<View> describe, double delaySeconds)
        {
            view.Clear(room, delaySeconds);
            var described = describe != null && room.Callbacks.Call(describe, view);
            var agrees = !described || Compare();
            Reply.Tick = digest.Tick;
            Reply.Checksum = isComplete ? Checksum(room) : default(long?);
            Reply.View = agrees && (!isComplete || Reply.Checksum == digest.Checksum) ? null : view;
            if (Reply.View == null) return;
            if (!described) DescribeRoom();
            view.Narrow(described ? Suspect() : 0);
        }

        public static uint Checksum(Room room)
        {
            unchecked
            {
                var total = 0;
                foreach (var enemy in room.Enemies)
                {
                    var mixed = Mix(Mix(enemy.Id * 31 + enemy.KindNumber, Body.Sample.Of(enemy.Spawn.Position)), enemy.Exact);
                    total += mixed * (2 * enemy.Id + 1);
                }
                foreach (var spawner in room.Spawners) total = total * 31 + room.WaveOf(spawner);
                return (uint)total;
            }
        }

        private static int Mix(int mixed, Body.Sample at) => unchecked(((mixed * 31 + at.X) * 31 + at.Y) * 31 + at.Z);

        private void DescribeRoom()
        {
            view.Clear(room, 0);
            foreach (var enemy in room.Enemies) view.Add(enemy.Id, enemy.Kind, enemy.Spawn.Position, enemy.Position);
        }

        /// <summary>Whether the view is the room, as nearly as the host asks. It notes the ids that differ.</summary>
        private bool Compare()
        {
            var emptied = differed;
            differed = differing;
            differing = emptied;
            differing.Clear();
            seen.Clear();
            var toleranceM = room.Latest.Sync?.Tolerance ?? room.Scenario["sync"]["tolerance"].AsDouble();
            var lagS = Math.Min(view.DelaySeconds, room.Latest.Sync?.Grace ?? room.Scenario["sync"]["grace"].AsDouble());
            foreach (var shown in view.Enemies)
                if (!seen.Add(shown.Id) || !Matches(shown, toleranceM, lagS)) differing.Add(shown.Id);
            foreach (var enemy in room.Enemies)
                if (!seen.Contains(enemy.Id)) differing.Add(enemy.Id);
            foreach (var wave in view.Waves)
                if (wave.Value != room.WaveOf(wave.Key)) return false;
            return differing.Count == 0;
        }

        private bool Matches(View.Shown shown, double toleranceM, double lagS) =>
            room.Enemies.TryGetValue(shown.Id, out var enemy)
            && shown.Kind == enemy.Kind
            && (shown.SpawnedAt - enemy.Spawn.Position).Length <= SpawnToleranceM
            && (shown.Position - enemy.Position).Length <= toleranceM + enemy.Speed * lagS;

        /// <summary>The lowest id that differs. One that differed last time too comes first, since passing ones must not hide it.</summary>
        private int Suspect()
        {
            int any = int.MaxValue, again = int.MaxValue;
            foreach (var id in differing)
            {
                any = Math.Min(any, id);
                if (differed.Contains(id)) again = Math.Min(again, id);
            }
            return differing.Count == 0 ? 0 : Math.Max(0, again != int.MaxValue ? again : any);
        }
    }
}
