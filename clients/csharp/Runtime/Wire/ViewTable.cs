using System;
using System.IO;
using static Hordehost.StateTable;

namespace Hordehost
{
    /// <summary>
    /// Keeps a table up to date from a view: each row moves on at its velocity, and corrections add to it,
    /// so they can come late and in any order. docs/views.md is the specification.
    /// </summary>
    internal sealed class ViewTable
    {
        /// <summary>Positions and velocities are kept in eighths of a centimetre.</summary>
        private const int FineBits = 3;
        private const int Prefix = 15, SkipBits = 9, AxisCodes = 25, FirstVertical = 3750, FirstTurn = 3900, Turns = 128;
        private static readonly int[] StepsCm = { 1, 2, 3, 5, 8, 16 };

        private readonly StateTable table;

        /// <summary>Laid out as the table's cells, of which only the positions and velocities count.</summary>
        private int[] fine = new int[0];
        private int[] placedTicks = new int[0];
        private int seats, motions;

        public ViewTable(StateTable table) => this.table = table;

        private enum Word { Ordinary, WideMove, WideVelocity }

        public int Tick { get; private set; }

        /// <summary>That of the latest snapshot, or frame of the exact stream.</summary>
        public int ExactTick { get; set; }

        /// <summary>Whether every motion up to a tick has come, so that the table is what the host takes it to be.</summary>
        public bool IsComplete(int tick) => motions == tick - ExactTick;

        /// <summary>Starts from a snapshot that the table has loaded.</summary>
        public void Begin(int tick, int seatCount)
        {
            Tick = ExactTick = tick;
            seats = seatCount;
            motions = 0;
            Fit();
            for (var place = 0; place < fine.Length; place++) fine[place] = table.Cells[place] << FineBits;
            for (var row = 0; row < placedTicks.Length; row++) placedTicks[row] = tick;
        }

        public void Write(int tick, ArraySegment<byte> cells)
        {
            GoOnTo(tick);
            table.StartWrites(cells);
            for (int place; (place = table.WriteNext()) >= 0;)
            {
                Fit();
                fine[place] = table.Cells[place] << FineBits;
                if (place % Width == X) placedTicks[place / Width] = tick;
            }
        }

        /// <summary>Takes one that is later than the snapshot. False if it is late, and so only mends positions.</summary>
        public bool Correct(MotionMessage motion, int seat)
        {
            motions++;
            if (motion.Tick > Tick) GoOnTo(motion.Tick);
            Correct(motion.Tick, motion.Corrections);
            if (motion.Tick < Tick) return false;
            var own = Start(seat);
            Place(own + X, motion.X);
            Place(own + Y, motion.Y);
            Place(own + Z, motion.Z);
            return true;
        }

        private void Correct(int tick, ArraySegment<byte> words)
        {
            if (words.Count % 2 != 0) throw new InvalidDataException("a motion ends within a correction");
            var kind = Word.Ordinary;
            for (int at = 0, row = 0, scale = 0; at < words.Count; at += 2)
            {
                int word = words[at] | words[at + 1] << 8, gap = word >> 12, code = word & 0xFFF;
                if (gap == Prefix)
                {
                    row += code & (1 << SkipBits) - 1;
                    scale = code >> SkipBits;
                    kind = scale > 0 ? Word.WideMove : Word.Ordinary;
                    continue;
                }
                var start = Start(row += gap);
                if (placedTicks[row] < tick) Apply(start, code, kind, scale, Tick - tick);
                kind = kind == Word.WideMove ? Word.WideVelocity : Word.Ordinary;
            }
        }

        private void Apply(int start, int code, Word kind, int scale, int ticksLate)
        {
            if (code < FirstVertical)
            {
                var stepCm = StepsCm[code / (AxisCodes * AxisCodes)];
                Add(start + X, code / AxisCodes % AxisCodes, stepCm, kind, scale, ticksLate);
                Add(start + Z, code % AxisCodes, stepCm, kind, scale, ticksLate);
            }
            else if (code < FirstTurn) Add(start + Y, code % AxisCodes, StepsCm[(code - FirstVertical) / AxisCodes], kind, scale, ticksLate);
            else if (code < FirstTurn + Turns)
            {
                var turn = start < seats * Width ? PlayerTurn : EnemyTurn;
                table.Cells[start + Facing] = table.Cells[start + Facing] + (code - FirstTurn) * (turn / Turns) & turn - 1;
            }
        }

        private void Add(int place, int code, int stepCm, Word kind, int scale, int ticksLate)
        {
            int i = code / 5 - 2, j = code % 5 - 2, wide = code - AxisCodes / 2;
            var move = kind == Word.Ordinary ? i : kind == Word.WideMove ? wide << scale - 1 : 0;
            var velocity = stepCm * (kind == Word.Ordinary ? 4 * i + 3 * j : kind == Word.WideVelocity ? 2 * wide : 0);
            fine[place - X + Velocity] += velocity;
            table.Cells[place] = Round(fine[place] += (move * stepCm << FineBits) + velocity * ticksLate);
        }

        private void Place(int place, int centimetres)
        {
            table.Cells[place] = centimetres;
            fine[place] = centimetres << FineBits;
            fine[place - X + Velocity] = 0;
        }

        private void GoOnTo(int tick)
        {
            int[] cells = table.Cells, eighths = fine;
            for (int start = 0, end = table.Rows * Width, ticks = tick - Tick; start < end; start += Width)
            {
                cells[start + X] = Round(eighths[start + X] += eighths[start + Velocity] * ticks);
                cells[start + Y] = Round(eighths[start + Y] += eighths[start + Velocity + 1] * ticks);
                cells[start + Z] = Round(eighths[start + Z] += eighths[start + Velocity + 2] * ticks);
            }
            Tick = tick;
        }

        private static int Round(int eighths) => eighths + (1 << FineBits - 1) >> FineBits;

        private int Start(int row) => row < table.Rows ? row * Width : throw new InvalidDataException("a motion moves a row beyond the table");

        private void Fit()
        {
            if (fine.Length == table.Cells.Length) return;
            Array.Resize(ref fine, table.Cells.Length);
            Array.Resize(ref placedTicks, table.Cells.Length / Width);
        }
    }
}
