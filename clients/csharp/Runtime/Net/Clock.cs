using System;
using System.Collections.Generic;

namespace Hordehost
{
    /// <summary>The host's tick and the tick to draw, from when frames and pongs arrive.</summary>
    internal sealed class Clock
    {
        private readonly Queue<double> offsets = new Queue<double>();
        private readonly List<double> sorted = new List<double>();
        private readonly Queue<double> trips = new Queue<double>(Constants.PongsKept);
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
            if (offsets.Count >= Constants.JitterWindowS * tickRate) sorted.RemoveAt(sorted.BinarySearch(offsets.Dequeue()));
            var offset = tick - arrivedS * tickRate;
            var at = sorted.BinarySearch(offset);
            sorted.Insert(at < 0 ? ~at : at, offset);
            offsets.Enqueue(offset);
        }

        public void NotePong(double tripS)
        {
            if (trips.Count == Constants.PongsKept) trips.Dequeue();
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
            var easing = Constants.ClockEasing * step;
            var next = Math.Abs(error) > Constants.ClockJumpS * tickRate ? wanted : drawn + step + Math.Clamp(error, -easing, easing);
            return Math.Min(Math.Max(next, drawn), latest + Constants.ExtrapolationS * tickRate);
        }

        /// <summary>The offset by which nearly all frames have come, or most on a connection that stalls.</summary>
        private double OffsetInTime()
        {
            double usual = Percentile(0.5), late = Percentile(Constants.LateShare);
            return usual - late <= Constants.JitterMaxS * tickRate ? late : Percentile(Constants.StalledLateShare);
        }

        private double Percentile(double share) => sorted[(int)(sorted.Count * share)];
    }
}
