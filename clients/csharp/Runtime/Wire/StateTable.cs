using System;
using System.IO;
using System.Runtime.CompilerServices;

namespace Hordehost
{
    /// <summary>The room's state as it travels: a row of integers for each seat, and then each enemy.</summary>
    internal sealed class StateTable
    {
        public const int Id = 0, Kind = 1, State = 2, Health = 3, X = 4, Y = 5, Z = 6, Facing = 7, Velocity = 8, Width = 11;

        /// <summary>The steps of a facing in a whole turn.</summary>
        public const int PlayerTurn = 65536, EnemyTurn = 256;
        private const int CellsMax = Width << 20;

        private byte[] stream;
        private int nibble, nibbleEnd;
        private long written;

        public int[] Cells { get; private set; } = new int[0];
        public int Rows { get; private set; }

        public void Load(ArraySegment<byte> table)
        {
            if (table.Count % (4 * Width) != 0) throw new InvalidDataException("a table ends within a row");
            Array.Clear(Cells, 0, Cells.Length);
            Rows = 0;
            Reach(table.Count / 4 - 1);
            for (var at = 0; at < table.Count; at++) Cells[at >> 2] |= table[at] << 8 * (at & 3);
        }

        public void Advance(ArraySegment<byte> cells, ArraySegment<byte> motion)
        {
            StartWrites(cells);
            while (WriteNext() >= 0) { }
            Move(motion.Array, motion.Offset, motion.Offset + motion.Count);
        }

        public void StartWrites(ArraySegment<byte> cells)
        {
            stream = cells.Array;
            nibble = 2 * cells.Offset;
            nibbleEnd = nibble + 2 * cells.Count;
            written = -1;
        }

        /// <summary>Does one of a frame's writes and gives its place, or gives -1 if there are no more.</summary>
        public int WriteNext()
        {
            var gap = nibble == nibbleEnd && written < 0 ? 0 : Number();
            if (gap == 0) return -1;
            Reach(written += gap);
            Cells[written] = Signed(Number());
            return (int)written;
        }

        private void Move(byte[] motion, int at, int end)
        {
            var cells = Cells;
            for (int row = 0, last = Rows * Width; row < last; row += Width)
            {
                if (cells[row + Id] == 0) continue;
                if (at == end) throw new InvalidDataException("a frame moves too few rows");
                int codes = motion[at++];
                cells[row + X] += cells[row + Velocity] += Change(codes & 3);
                cells[row + Y] += cells[row + Velocity + 1] += Change(codes >> 2 & 3);
                cells[row + Z] += cells[row + Velocity + 2] += Change(codes >> 4 & 3);
                cells[row + Facing] += Change(codes >> 6);
            }
            if (at != end) throw new InvalidDataException("a frame moves too many rows");
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private int Change(int code) => code == 3 ? Signed(3 + Number()) : code >> 1 ^ -(code & 1);

        private static int Signed(long zigzag) => unchecked((int)(zigzag >> 1 ^ -(zigzag & 1)));

        private long Number()
        {
            long value = 0;
            for (var shift = 0; shift < 60 && nibble < nibbleEnd; shift += 3)
            {
                var bits = stream[nibble >> 1] >> 4 * (nibble++ & 1);
                value |= (long)(bits & 7) << shift;
                if ((bits & 8) == 0) return value;
            }
            throw new InvalidDataException("a frame's cells end within a number");
        }

        private void Reach(long place)
        {
            if (place < Rows * Width) return;
            if (place >= CellsMax) throw new InvalidDataException("a frame writes far beyond the table");
            Rows = (int)place / Width + 1;
            if (Rows * Width <= Cells.Length) return;
            var wider = new int[2 * Rows * Width];
            Cells.CopyTo(wider, 0);
            Cells = wider;
        }
    }
}
