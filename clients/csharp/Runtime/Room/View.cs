using System;
using System.Collections.Generic;

namespace Hordehost
{
    /// <summary>What the game really shows, for the host to check.</summary>
    public sealed class View
    {
        private const int EnemiesMax = 256;
        private static readonly Comparison<Shown> ById = (a, b) => a.Id.CompareTo(b.Id);

        internal readonly List<Shown> Enemies = new List<Shown>();
        private int firstId, lastId = int.MaxValue;

        internal View() { }

        /// <summary>Each spawner's wave. They come filled in from the room: set those that you count yourself.</summary>
        public Dictionary<string, int> Waves { get; } = new Dictionary<string, int>();

        /// <summary>How many seconds behind the stream the game draws. It comes filled in with the client's own.</summary>
        public double DelaySeconds { get; set; }

        /// <summary>One enemy on screen. Use the id 0 for one that the game made itself.</summary>
        public void Add(int id, string kind, Vec3 spawnedAt, Vec3 position) =>
            Enemies.Add(new Shown { Id = id, Kind = kind ?? "", SpawnedAt = spawnedAt, Position = position });

        internal void Clear(Room room, double delaySeconds)
        {
            Enemies.Clear();
            Waves.Clear();
            foreach (var spawner in room.Spawners) Waves[spawner] = room.WaveOf(spawner);
            DelaySeconds = delaySeconds;
            firstId = 0;
            lastId = int.MaxValue;
        }

        /// <summary>If it has more than a message holds, keeps a range of ids that starts at this one.</summary>
        internal void Narrow(int fromId)
        {
            if (Enemies.Count <= EnemiesMax) return;
            Enemies.Sort(ById);
            var below = 0;
            while (below < Enemies.Count && Enemies[below].Id < fromId) below++;
            Enemies.RemoveRange(0, below);
            firstId = fromId;
            if (Enemies.Count <= EnemiesMax) return;
            Enemies.RemoveRange(EnemiesMax, Enemies.Count - EnemiesMax);
            lastId = Enemies[EnemiesMax - 1].Id;
        }

        internal void Write(Writer writer)
        {
            writer.Map(5);
            writer.Key("enemies").Array(Enemies.Count);
            foreach (var shown in Enemies)
            {
                writer.Map(4);
                writer.Key("id").Int(shown.Id);
                writer.Key("kind").Text(shown.Kind);
                Write(writer.Key("spawned_at"), shown.SpawnedAt);
                Write(writer.Key("position"), shown.Position);
            }
            writer.Key("waves").Map(Waves.Count);
            foreach (var wave in Waves) writer.Key(wave.Key).Int(wave.Value);
            writer.Key("delay").Number(Math.Max(0, DelaySeconds));
            writer.Key("first_id").Int(firstId);
            writer.Key("last_id").Int(lastId);
        }

        private static void Write(Writer writer, Vec3 metres)
        {
            writer.Array(3);
            writer.Number(metres.X);
            writer.Number(metres.Y);
            writer.Number(metres.Z);
        }

        internal struct Shown
        {
            public int Id;
            public string Kind;
            public Vec3 SpawnedAt, Position;
        }
    }
}
