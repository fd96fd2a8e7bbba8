using System;
using System.Collections.Generic;

namespace Hordehost
{
    /// <summary>The host's tick and the tick to draw, from when frames and pongs arrive.</summary>
    internal sealed class Clock
    {
        /// <summary>For how long bodies move on past the latest frame.</summary>
        public const double ExtrapolationS = 0.15;
        private const int WindowS = 3, Pongs = 8;
        private const double JumpS = 0.25, Easing = 0.1;

        /// <summary>A frame that is later than most by more than this was stalled. To wait for it would add lag.</summary>
        private const double JitterMaxS = 0.05;

        private readonly Queue<double> offsets = new Queue<double>();
        private readonly List<double> sorted = new List<double>();
        private readonly Queue<double> trips = new Queue<double>(Pongs);
        private int tickRate;
        private double drawnAtS;

        public double RoundTripS { get; private set; }

        /// <summary>Forgets the frames so far: after a pause or a move, ticks fall at other times.</summary>
        public void Restart(int rate)
        {
            tickRate = rate;
            offsets.Clear();
            sorted.Clear();
        }

        public void NoteFrame(int tick, double arrivedS)
        {
            if (offsets.Count == WindowS * tickRate) sorted.RemoveAt(sorted.BinarySearch(offsets.Dequeue()));
            var offset = tick - arrivedS * tickRate;
            var at = sorted.BinarySearch(offset);
            sorted.Insert(at < 0 ? ~at : at, offset);
            offsets.Enqueue(offset);
        }

        public void NotePong(double tripS)
        {
            if (trips.Count == Pongs) trips.Dequeue();
            trips.Enqueue(tripS);
            RoundTripS = tripS;
            foreach (var trip in trips) RoundTripS = Math.Min(RoundTripS, trip);
        }

        public double HostTick(double nowS, int latest) =>
            sorted.Count == 0 ? latest : (nowS + RoundTripS / 2) * tickRate + sorted[sorted.Count - 1];

        /// <summary>The tick to draw next, which is never before the last, and at most a little past the latest.</summary>
        public double Draw(double nowS, double drawn, int latest, double extraDelayS)
        {
            var step = (nowS - drawnAtS) * tickRate;
            drawnAtS = nowS;
            if (sorted.Count == 0) return drawn;
            var wanted = (nowS - extraDelayS) * tickRate - 1 + OffsetInTime();
            var error = wanted - (drawn + step);
            var next = Math.Abs(error) > JumpS * tickRate ? wanted : drawn + step + Math.Clamp(error, -Easing * step, Easing * step);
            return Math.Min(Math.Max(next, drawn), latest + ExtrapolationS * tickRate);
        }

        /// <summary>The offset by which 95% of frames have come, or 75% on a connection that stalls.</summary>
        private double OffsetInTime()
        {
            double usual = sorted[sorted.Count / 2], late = sorted[sorted.Count / 20];
            return usual - late <= JitterMaxS * tickRate ? late : sorted[sorted.Count / 4];
        }
    }
}
