using System.Linq;

namespace Hordehost
{
    public sealed partial class Room
    {
        private Value welcomed = Value.Null;

        /// <summary>The welcome's <c>scenario</c>, as of the level that the room is in.</summary>
        public Value Scenario { get; private set; } = Value.Null;

        /// <summary>How many times the room has travelled.</summary>
        public int Visit => Latest.Level?.Visit ?? 0;

        /// <summary>Those that the room was created with.</summary>
        public Value Options => Latest.Options?.Options ?? Value.Map();

        /// <summary>It differs for each stay in a level, even across a rewind.</summary>
        internal string LevelId { get; private set; }

        internal string[] Spawners { get; private set; } = new string[0];

        /// <summary>Whether travel keeps a seat out of play, so that its controls do nothing.</summary>
        public bool IsHeld(int seat) => (Latest.Travel?.Phase ?? "playing") != "playing" || IsAwaited(seat);

        /// <summary>Whether a seat has yet to load the level.</summary>
        internal bool IsAwaited(int seat) => Latest.Travel?.Waiting.Contains(seat) ?? false;

        internal void Apply(LevelChangedEvent e) => EnterLevel();

        private void EnterLevel()
        {
            var level = Latest.Level?.Scenario ?? Value.Null;
            Scenario = level.Fields.Aggregate(welcomed, (scenario, field) => scenario.With(field.Key, field.Value));
            Spawners = Scenario["spawners"].Items.Select(name => name.AsString()).ToArray();
            LevelId = $"{Visit}/{Scenario["mesh"]}";
        }
    }
}
