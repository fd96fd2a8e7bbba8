using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Hordehost
{
    public enum ValueKind { Null, Bool, Integer, Number, String, List, Map }

    /// <summary>
    /// An immutable JSON value. A key or index that it lacks gives <see cref="Null"/>, so lookups
    /// chain: <c>scenario["kinds"]["grunt"]["speed"].AsFloat()</c>.
    /// </summary>
    public sealed class Value
    {
        public static readonly Value Null = new Value(ValueKind.Null, null);
        private static readonly Dictionary<string, Value> NoFields = new Dictionary<string, Value>();

        private readonly object content;

        private Value(ValueKind kind, object content)
        {
            Kind = kind;
            this.content = content;
        }

        public ValueKind Kind { get; }
        public bool IsNull => Kind == ValueKind.Null;

        /// <summary>A list's items. Any other value has none.</summary>
        public IReadOnlyList<Value> Items => content as Value[] ?? Array.Empty<Value>();

        /// <summary>A map's fields. Any other value has none.</summary>
        public IReadOnlyDictionary<string, Value> Fields => content as Dictionary<string, Value> ?? NoFields;

        public Value this[int index] => index >= 0 && index < Items.Count ? Items[index] : Null;
        public Value this[string key] => Fields.TryGetValue(key, out var found) ? found : Null;

        public static Value List(params Value[] items) =>
            new Value(ValueKind.List, items.Select(item => item ?? Null).ToArray());

        /// <summary>An empty map, for <see cref="With"/> to fill.</summary>
        public static Value Map() => Map(NoFields);

        /// <summary>A copy of this map with one more field: <c>Value.Map().With("kind", "brute")</c>.</summary>
        public Value With(string key, Value value) =>
            Map(new Dictionary<string, Value>(As<Dictionary<string, Value>>(ValueKind.Map)) { [key] = value ?? Null });

        public static implicit operator Value(bool flag) => new Value(ValueKind.Bool, flag);
        public static implicit operator Value(long whole) => new Value(ValueKind.Integer, whole);
        public static implicit operator Value(double number) => new Value(ValueKind.Number, number);
        public static implicit operator Value(string text) => text == null ? Null : new Value(ValueKind.String, text);
        public static implicit operator Value(Vec3 v) => List(v.X, v.Y, v.Z);

        public bool AsBool() => As<bool>(ValueKind.Bool);
        public int AsInt() => checked((int)AsLong());
        public long AsLong() => As<long>(ValueKind.Integer);
        public float AsFloat() => (float)AsDouble();
        public double AsDouble() => Kind == ValueKind.Integer ? AsLong() : As<double>(ValueKind.Number);
        public string AsString() => IsNull ? null : As<string>(ValueKind.String);
        public Vec3 AsVec3() => new Vec3(this[0].AsFloat(), this[1].AsFloat(), this[2].AsFloat());

        /// <summary>Its JSON text, whatever the player's language.</summary>
        public override string ToString()
        {
            switch (Kind)
            {
                case ValueKind.Bool: return AsBool() ? "true" : "false";
                case ValueKind.Integer: return AsLong().ToString(CultureInfo.InvariantCulture);
                case ValueKind.Number: return AsDouble().ToString("R", CultureInfo.InvariantCulture);
                case ValueKind.String: return Quote(AsString());
                case ValueKind.List: return "[" + string.Join(",", Items) + "]";
                case ValueKind.Map: return "{" + string.Join(",", Fields.Select(f => Quote(f.Key) + ":" + f.Value)) + "}";
                default: return "null";
            }
        }

        internal static Value Map(Dictionary<string, Value> fields) => new Value(ValueKind.Map, fields);

        private T As<T>(ValueKind kind) =>
            Kind == kind ? (T)content : throw new InvalidCastException($"expected a value of kind {kind}, but got {this}");

        private static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            foreach (var queued in text)
            {
                if (queued < ' ') quoted.Append("\\u").Append(((int)queued).ToString("x4", CultureInfo.InvariantCulture));
                else if (queued == '"' || queued == '\\') quoted.Append('\\').Append(queued);
                else quoted.Append(queued);
            }
            return quoted.Append('"').ToString();
        }
    }
}
