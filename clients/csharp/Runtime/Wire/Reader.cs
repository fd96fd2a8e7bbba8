using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Hordehost
{
    /// <summary>Reads the protocol's types. What it returns is immutable, and safe to keep.</summary>
    internal sealed class Reader : Unpacker
    {
        private readonly Interner<string> texts = new Interner<string>(Decode);
        private readonly Interner<Value> values = new Interner<Value>(Parse);
        private readonly Interner<int[]> intLists =
            new Interner<int[]>(bytes => Parse(bytes).Items.Select(item => item.AsInt()).ToArray());
        private readonly Interner<string[]> textLists =
            new Interner<string[]>(bytes => Parse(bytes).Items.Select(item => item.AsString()).ToArray());

        /// <summary>The room's vocabulary.</summary>
        public string[] Names = new string[0];

        /// <summary>Starts on a host's message, and gives how many fields follow its code.</summary>
        public HostCode Open(ArraySegment<byte> message, out int count)
        {
            Start(message);
            count = Array() - 1;
            return (HostCode)Int();
        }

        /// <summary>How many fields a newer host has added to the known ones.</summary>
        public int Surplus(int count, int known) =>
            count >= known ? count - known : throw new InvalidDataException($"expected {known} fields, but got {count}");

        public string Text() => Nil() ? null : texts.Get(Utf8());
        public Value Any() => values.Get(Raw());
        public IReadOnlyList<int> Ints() => Nil() ? null : intLists.Get(Raw());
        public IReadOnlyList<string> Texts() => Nil() ? null : textLists.Get(Raw());
        public string Name() => Nil() ? null : NameAt(Int());
        public float Hundredths() => (float)WideHundredths();
        public double WideHundredths() => Long() / 100.0;
        public float Angle() => Int() * (360f / 65536);
        public float Axis() => Int() / 32767f;
        public float Fraction() => Int() / 256f;
        public Modifiers Modifiers() => (Modifiers)Int();

        public Vec3 Position() =>
            Array() == 3 ? Vec3.FromCentimetres(Int(), Int(), Int()) : throw new InvalidDataException("a position needs 3 numbers");

        private string NameAt(int index) =>
            index >= 0 && index < Names.Length ? Names[index] : throw new InvalidDataException($"no name has the number {index}");

        private static Value Parse(ArraySegment<byte> bytes)
        {
            var unpacker = new Unpacker();
            unpacker.Start(bytes);
            return unpacker.Tree();
        }
    }
}
