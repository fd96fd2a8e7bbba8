using System;
using System.Collections.Generic;
using System.Text;

namespace Hordehost
{
    /// <summary>A message to a host. Fill one in and send it as often as you like.</summary>
    public abstract class ClientMessage
    {
        internal abstract void Write(Writer writer);
    }

    /// <summary>
    /// Writes the protocol's types as MessagePack, into one buffer that it reuses. What a host would
    /// hang up on throws <see cref="ArgumentException"/> here, where the game can see its cause.
    /// </summary>
    internal sealed class Writer
    {
        private const int BytesMax = 64 * 1024, ValuesMax = 4096, DepthMax = 16;

        private byte[] data = new byte[256];
        private int size, values;

        /// <summary>The message's bytes, which last until the next call.</summary>
        public ArraySegment<byte> Encode(ClientMessage message)
        {
            size = values = 0;
            message.Write(this);
            if (values > ValuesMax) throw new ArgumentException($"a message may hold {ValuesMax} values, not {values}");
            return new ArraySegment<byte>(data, 0, size);
        }

        public void Nil() => Put(0xc0);
        public void Flag(bool flag) => Put(flag ? 0xc3 : 0xc2);
        public void Int(int value) => Long(value);
        public void Number(double value) => Put(0xcb, BitConverter.DoubleToInt64Bits(Finite(value)), 8);
        public void Hundredths(float value) => Long((long)Math.Round(Finite(value) * 100));
        public void Angle(float degrees) => Long((long)Math.Round(Finite(degrees) % 360 * (65536 / 360.0)) & 0xffff);
        public void Axis(float value) => Long((long)Math.Round(Math.Clamp(Finite(value), -1, 1) * 32767));
        public void Fraction(float value) => Long((long)Math.Clamp(Finite(value) * 256, 0, 255));
        public void Array(int count) => Container(count, 0x90, 0xdc);
        public void Any(Value value) => Tree(value ?? Value.Null, 2);

        public void Map(int count)
        {
            Container(count, 0x80, 0xde);
            values -= count; // Keys do not count.
        }

        public void Long(long value)
        {
            if (value >= -32 && value < 128) Put((int)value & 0xff);
            else if (value > 0) Sized(0xcc, value, value <= byte.MaxValue ? 0 : value <= ushort.MaxValue ? 1 : value <= uint.MaxValue ? 2 : 3);
            else Sized(0xd0, value, value >= sbyte.MinValue ? 0 : value >= short.MinValue ? 1 : value >= int.MinValue ? 2 : 3);
        }

        public void Text(string text)
        {
            if (text == null)
            {
                Nil();
                return;
            }
            var length = Encoding.UTF8.GetByteCount(text);
            if (length < 32) Put(0xa0 | length);
            else Sized(0xd9, length, length <= byte.MaxValue ? 0 : 1);
            Reserve(length);
            size += Encoding.UTF8.GetBytes(text, 0, text.Length, data, size);
        }

        public void Position(Vec3 at)
        {
            Array(3);
            Hundredths(at.X);
            Hundredths(at.Y);
            Hundredths(at.Z);
        }

        public void Ints(IReadOnlyList<int> items)
        {
            Array(items.Count);
            for (var at = 0; at < items.Count; at++) Int(items[at]);
        }

        public void Record(View view)
        {
            if (view == null) Nil();
            else view.Write(this);
        }

        /// <summary>Writes a map's key, so that its value can follow.</summary>
        public Writer Key(string key)
        {
            Text(key);
            return this;
        }

        private void Tree(Value value, int depth)
        {
            if (depth > DepthMax && (value.Kind == ValueKind.List || value.Kind == ValueKind.Map))
                throw new ArgumentException($"a message may be nested {DepthMax} deep");
            switch (value.Kind)
            {
                case ValueKind.Null: Nil(); break;
                case ValueKind.Bool: Flag(value.AsBool()); break;
                case ValueKind.Integer: Long(value.AsLong()); break;
                case ValueKind.Number: Number(value.AsDouble()); break;
                case ValueKind.String: Text(value.AsString()); break;
                case ValueKind.List:
                    Array(value.Items.Count);
                    foreach (var item in value.Items) Tree(item, depth + 1);
                    break;
                case ValueKind.Map:
                    Map(value.Fields.Count);
                    foreach (var field in value.Fields) Key(field.Key).Tree(field.Value, depth + 1);
                    break;
            }
        }

        private void Container(int count, int shortTag, int longTag)
        {
            if (count < 16) Put(shortTag | count);
            else Put(longTag, count, 2);
        }

        private void Sized(int firstTag, long value, int step) => Put(firstTag + step, value, 1 << step);

        private void Put(int tag, long value = 0, int width = 0)
        {
            Reserve(1 + width);
            values++;
            data[size++] = (byte)tag;
            while (width-- > 0) data[size++] = (byte)(value >> 8 * width & 0xff);
        }

        private void Reserve(int more)
        {
            if (more > BytesMax - size) throw new ArgumentException("a message may have 64 KiB");
            if (size + more > data.Length) System.Array.Resize(ref data, 2 * (size + more));
        }

        private static double Finite(double value) =>
            double.IsFinite(value) ? value : throw new ArgumentException("a message may hold no NaN or infinity");
    }
}
