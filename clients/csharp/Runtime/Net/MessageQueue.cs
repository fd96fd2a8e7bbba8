using System;
using System.Collections.Generic;
using System.Diagnostics;

namespace Hordehost
{
    /// <summary>
    /// Messages from one thread to another. The writer fills one batch while the reader empties the
    /// other, so nothing is allocated once both have grown.
    /// </summary>
    internal sealed class MessageQueue
    {
        public const int BytesMax = 32 << 20;
        private const double WaitMaxS = 60;

        private readonly object gate = new object();
        private Batch filling = new Batch(), emptying = new Batch();

        public static double Now() => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

        /// <summary>False if the reader has fallen too far behind, and the message was dropped.</summary>
        public bool TryPut(ArraySegment<byte> message, double ageSeconds = 0)
        {
            var now = Now();
            lock (gate)
            {
                var size = filling.Size + message.Count;
                if (size > BytesMax || filling.Messages.Count > 0 && now - filling.Messages.Peek().QueuedS > WaitMaxS) return false;
                if (size > filling.Bytes.Length) Array.Resize(ref filling.Bytes, 2 * size);
                message.CopyTo(filling.Bytes, filling.Size);
                filling.Messages.Enqueue(new QueuedMessage { Start = filling.Size, Size = message.Count, QueuedS = now - ageSeconds });
                filling.Size = size;
                return true;
            }
        }

        public bool TryTake(out ArraySegment<byte> message, out double ageSeconds)
        {
            if (emptying.Messages.Count == 0) Swap();
            var found = emptying.Messages.TryDequeue(out var queued);
            message = new ArraySegment<byte>(emptying.Bytes, queued.Start, queued.Size);
            ageSeconds = Now() - queued.QueuedS;
            return found;
        }

        private void Swap()
        {
            lock (gate)
            {
                var full = filling;
                filling = emptying;
                filling.Size = 0;
                emptying = full;
            }
        }

        private struct QueuedMessage
        {
            public int Start, Size;
            public double QueuedS;
        }

        private sealed class Batch
        {
            public readonly Queue<QueuedMessage> Messages = new Queue<QueuedMessage>(64);
            public byte[] Bytes = new byte[16 * 1024];
            public int Size;
        }
    }
}
