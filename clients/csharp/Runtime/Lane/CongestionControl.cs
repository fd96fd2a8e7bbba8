using System;

namespace Hordehost
{
    /// <summary>How much a lane sends, by the round trip and the loss that it measures.</summary>
    internal sealed class CongestionControl
    {
        public const double ReviewS = 0.25;

        /// <summary>A round trip this far above the least is taken for a full queue.</summary>
        private const double SwollenS = 0.14;

        /// <summary>For how long chunks are repeated: on a line that is not yet known, and after a loss.</summary>
        private const double LossyAtFirstS = 3, LossyS = 10;
        private const int HeavyLoss = 8, SevereLoss = 22;

        private double roundTripS, leastS = double.PositiveInfinity, lossyUntilS = double.NegativeInfinity, share = 1;

        /// <summary>How many of 64 datagrams the host last said that it had missed.</summary>
        public int Lost { get; set; }
        public int Repeats { get; private set; }

        /// <summary>The most in one flush.</summary>
        public int Datagrams { get; private set; }

        /// <summary>After this long a chunk is sent again, though no later one has been acknowledged.</summary>
        public double TimeoutS { get; private set; }

        public void Start(double nowS) => lossyUntilS = Math.Max(lossyUntilS, nowS + LossyAtFirstS);

        public void AddRoundTrip(double seconds)
        {
            leastS = Math.Min(leastS, seconds);
            roundTripS += (seconds - roundTripS) / 4;
        }

        public void Review(double nowS)
        {
            var isFull = roundTripS > leastS + SwollenS || Lost >= SevereLoss;
            share = isFull ? Math.Max(0.1, share / 2) : Math.Min(1, share + 0.03);
            leastS += 0.001; // So that a longer route is not taken for a queue for ever.
            if (Lost > 0) lossyUntilS = nowS + LossyS;
            Repeats = nowS >= lossyUntilS || share < 0.3 ? 0 : share < 0.6 ? 1 : Lost >= HeavyLoss ? 3 : 2;
            Datagrams = Math.Max(1, (int)(Constants.LaneDatagramsMax * share));
            TimeoutS = 2 * roundTripS + 0.15;
        }
    }
}
