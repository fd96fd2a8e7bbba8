using System;
using System.Collections.Generic;
using System.IO;
using System.Text;

namespace Hordehost
{
    /// <summary>Reads MessagePack in place. Bad bytes throw <see cref="InvalidDataException"/>.</summary>
    internal class Unpacker
    {
        private const int DepthMax = 64;

        private byte[] data;
        private int at, end;

        private enum Family { Nil, Bool, Integer, Float, String, Bytes, Array, Map }

        public void Start(ArraySegment<byte> bytes)
        {
            data = bytes.Array;
            at = bytes.Offset;
            end = at + bytes.Count;
        }

        /// <summary>Whether a nil is next, which is then taken.</summary>
        public bool Nil()
        {
            if (at == end || data[at] != 0xc0) return false;
            at++;
            return true;
        }

        public bool Flag() => Expect(Family.Bool) != 0;
        public long Long() => Expect(Family.Integer);
        public int Int() => (int)Math.Max(int.MinValue, Math.Min(int.MaxValue, Long()));
        public int Array() => (int)Expect(Family.Array);
        public ArraySegment<byte> Bytes() => Nil() ? default(ArraySegment<byte>) : Take(Expect(Family.Bytes));
        public ArraySegment<byte> Utf8() => Take(Expect(Family.String));

        public double Number()
        {
            var family = Head(out var value);
            if (family == Family.Integer) return value;
            return family == Family.Float ? BitConverter.Int64BitsToDouble(value) : throw Unexpected(Family.Float, family);
        }

        /// <summary>The bytes of the next value, to be read later.</summary>
        public ArraySegment<byte> Raw()
        {
            var start = at;
            Skip(1);
            return new ArraySegment<byte>(data, start, at - start);
        }

        public void Skip(long count)
        {
            for (; count > 0; count--)
            {
                var family = Head(out var size);
                if (family == Family.Array) count += size;
                else if (family == Family.Map) count += 2 * size;
                else if (family == Family.String || family == Family.Bytes) Take(size);
            }
        }

        public Value Tree(int depth = 0)
        {
            if (depth > DepthMax) throw new InvalidDataException("a value is nested too deep");
            switch (Head(out var value))
            {
                case Family.Nil: return Value.Null;
                case Family.Bool: return value != 0;
                case Family.Integer: return value;
                case Family.Float: return BitConverter.Int64BitsToDouble(value);
                case Family.String: return Decode(Take(value));
                case Family.Array:
                    var items = new List<Value>();
                    while (items.Count < value) items.Add(Tree(depth + 1));
                    return Value.List(items.ToArray());
                case Family.Map:
                    var fields = new Dictionary<string, Value>();
                    for (; value > 0; value--) fields[Decode(Utf8())] = Tree(depth + 1);
                    return Value.Map(fields);
                default: throw new InvalidDataException("a JSON value holds binary data");
            }
        }

        public static string Decode(ArraySegment<byte> text) => Encoding.UTF8.GetString(text.Array, text.Offset, text.Count);

        private long Expect(Family wanted)
        {
            var family = Head(out var value);
            return family == wanted ? value : throw Unexpected(wanted, family);
        }

        /// <summary>The next value's family, and its content if it is a scalar, or else its size.</summary>
        private Family Head(out long value)
        {
            var tag = (int)BigEndian(1);
            if (tag < 0x80 || tag >= 0xe0) { value = unchecked((sbyte)tag); return Family.Integer; }
            if (tag < 0x90) { value = tag & 15; return Family.Map; }
            if (tag < 0xa0) { value = tag & 15; return Family.Array; }
            if (tag < 0xc0) { value = tag & 31; return Family.String; }
            switch (tag)
            {
                case 0xc0: value = 0; return Family.Nil;
                case 0xc2: case 0xc3: value = tag & 1; return Family.Bool;
                case 0xc4: case 0xc5: case 0xc6: value = Size(1 << tag - 0xc4); return Family.Bytes;
                case 0xca:
                    value = BitConverter.DoubleToInt64Bits(BitConverter.Int32BitsToSingle(unchecked((int)BigEndian(4))));
                    return Family.Float;
                case 0xcb: value = BigEndian(8); return Family.Float;
                case 0xcc: case 0xcd: case 0xce: case 0xcf:
                    value = BigEndian(1 << tag - 0xcc);
                    if (value >= 0) return Family.Integer;
                    value = BitConverter.DoubleToInt64Bits(unchecked((ulong)value)); // Too big for a long.
                    return Family.Float;
                case 0xd0: case 0xd1: case 0xd2: case 0xd3:
                    var spare = 64 - (8 << tag - 0xd0);
                    value = BigEndian(1 << tag - 0xd0) << spare >> spare;
                    return Family.Integer;
                case 0xd9: case 0xda: case 0xdb: value = Size(1 << tag - 0xd9); return Family.String;
                case 0xdc: case 0xdd: value = Size(2 << tag - 0xdc); return Family.Array;
                case 0xde: case 0xdf: value = Size(2 << tag - 0xde); return Family.Map;
                default: throw new InvalidDataException("a message holds a MessagePack extension");
            }
        }

        /// <summary>Each item takes a byte at least, so no size can ask for more memory than was sent.</summary>
        private long Size(int width)
        {
            var size = BigEndian(width);
            return size <= end - at ? size : throw Short();
        }

        private long BigEndian(int width)
        {
            if (width > end - at) throw Short();
            long value = 0;
            for (; width > 0; width--) value = value << 8 | data[at++];
            return value;
        }

        private ArraySegment<byte> Take(long size)
        {
            if (size > end - at) throw Short();
            at += (int)size;
            return new ArraySegment<byte>(data, at - (int)size, (int)size);
        }

        private static Exception Short() => new InvalidDataException("a message ends too soon");
        private static Exception Unexpected(Family wanted, Family found) =>
            new InvalidDataException($"expected {wanted}, but got {found}");
    }
}
