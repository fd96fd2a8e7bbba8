using System;
using System.Collections.Generic;
using System.IO;
using static Hordehost.Packets;

namespace Hordehost
{
    /// <summary>Messages in, chunks out, each following the last. It keeps a chunk until that is acknowledged.</summary>
    internal sealed class ChunkSender
    {
        public const double Never = double.NegativeInfinity;

        private readonly List<Chunk> unacked = new List<Chunk>(), chosen = new List<Chunk>();
        private readonly Stack<Chunk> spare = new Stack<Chunk>();
        private readonly byte[] packed = new byte[ChunksBytesMax];
        private double ackedSentS = Never;

        public int Count { get; private set; }
        public int Ack { get; private set; }

        /// <summary>Since when datagrams' chunks have been out and none has been acknowledged.</summary>
        public double WaitingSinceS { get; private set; } = double.PositiveInfinity;

        /// <summary>One of up to <see cref="SplitBytesMax"/>. Unless it is acknowledged first, it goes in so many more datagrams.</summary>
        public void Add(ArraySegment<byte> message, int repeats)
        {
            for (; message.Count > ChunkBytesMax; message = message.Slice(ChunkBytesMax))
                Keep(message.Slice(0, ChunkBytesMax), More, repeats);
            Keep(message, 0, message.Count > Constants.LaneSmallBytes ? repeats : Constants.LaneSmallRepeats);
        }

        /// <summary>The chunk, of any length, which is not kept. It must follow those of <see cref="WriteForWebSocket"/>.</summary>
        public ArraySegment<byte> AddForWebSocket(ArraySegment<byte> message)
        {
            var chunk = new byte[ChunkHeadBytes + message.Count];
            Write(chunk, 0, 3, Count++);
            message.CopyTo(chunk, ChunkHeadBytes);
            return chunk;
        }

        /// <summary>If a newer chunk is acknowledged than any before, gives when that was first in a datagram.</summary>
        public double Acknowledge(int ack, ArraySegment<byte> mask, double nowS)
        {
            var reach = 8 * mask.Count;
            while (reach > 0 && !Has(mask, reach - 1)) reach--;
            if (ack + reach > Count) throw new InvalidDataException("a packet acknowledges a chunk that was not sent");
            Ack = Math.Max(Ack, ack);
            Chunk newest = null;
            for (var at = unacked.Count - 1; at >= 0; at--)
            {
                if (unacked[at].Number >= ack && !Has(mask, unacked[at].Number - ack)) continue;
                newest = newest ?? unacked[at];
                Forget(at);
            }
            if (newest == null) return Never;
            WaitingSinceS = unacked.Count > 0 ? nowS : double.PositiveInfinity;
            return newest.FirstS > ackedSentS ? ackedSentS = newest.FirstS : Never;
        }

        /// <summary>Writes the chunks of up to so many packets: those that are new or lost, and then the repeats.</summary>
        public bool WriteForDatagrams(double nowS, double timeoutS, int packetsMax, Action<ArraySegment<byte>> write)
        {
            var lostBeforeS = Math.Max(ackedSentS - Constants.LaneReorderS, nowS - timeoutS);
            chosen.Clear();
            foreach (var chunk in unacked)
                if (chunk.LastS < lostBeforeS) chosen.Add(chunk);
            foreach (var chunk in unacked)
                if (chunk.LastS >= lostBeforeS && chunk.Repeats-- > 0) chosen.Add(chunk);
            var written = WriteChosen(packetsMax, write);
            for (var at = 0; at < written; at++)
            {
                chosen[at].LastS = nowS;
                if (chosen[at].FirstS == Never) chosen[at].FirstS = nowS;
            }
            if (written > 0) WaitingSinceS = Math.Min(WaitingSinceS, nowS);
            return written > 0;
        }

        /// <summary>Writes the chunks of some packets: in order, all that the websocket has not had.</summary>
        public void WriteForWebSocket(Action<ArraySegment<byte>> write)
        {
            chosen.Clear();
            foreach (var chunk in unacked)
            {
                if (!chunk.IsOnWebSocket) chosen.Add(chunk);
                chunk.IsOnWebSocket = true;
            }
            WriteChosen(int.MaxValue, write);
            // No datagram may carry these.
            for (var at = unacked.Count - 1; at >= 0 && unacked[at].Number >= Ack + Window; at--) Forget(at);
        }

        /// <summary>For how long datagrams have tried to deliver the first chunk that is kept.</summary>
        public double OldestAgeS(double nowS) => unacked.Count > 0 && unacked[0].FirstS > Never ? nowS - unacked[0].FirstS : 0;

        /// <summary>They have stopped passing. When they pass again, all that is kept is sent as new.</summary>
        public void ForgetDatagrams()
        {
            WaitingSinceS = double.PositiveInfinity;
            foreach (var chunk in unacked) chunk.FirstS = chunk.LastS = Never;
        }

        private void Keep(ArraySegment<byte> bytes, int flags, int repeats)
        {
            var chunk = spare.Count > 0 ? spare.Pop() : new Chunk();
            chunk.Number = Count++;
            chunk.Size = ChunkHeadBytes + bytes.Count;
            chunk.Repeats = repeats;
            chunk.FirstS = chunk.LastS = Never;
            chunk.IsOnWebSocket = false;
            Write(chunk.Bytes, 0, 3, chunk.Number);
            chunk.Bytes[3] = 1;
            Write(chunk.Bytes, 4, 2, flags | bytes.Count);
            bytes.CopyTo(chunk.Bytes, ChunkHeadBytes);
            unacked.Add(chunk);
        }

        private void Forget(int at)
        {
            spare.Push(unacked[at]);
            unacked.RemoveAt(at);
        }

        /// <summary>Gives how many of them fitted.</summary>
        private int WriteChosen(int packetsMax, Action<ArraySegment<byte>> write)
        {
            var next = 0;
            for (; packetsMax > 0 && next < chosen.Count; packetsMax--)
            {
                var size = 0;
                for (; next < chosen.Count && size + chosen[next].Size <= ChunksBytesMax; size += chosen[next++].Size)
                    Array.Copy(chosen[next].Bytes, 0, packed, size, chosen[next].Size);
                write(new ArraySegment<byte>(packed, 0, size));
            }
            return next;
        }

        private sealed class Chunk
        {
            public readonly byte[] Bytes = new byte[ChunkHeadBytes + ChunkBytesMax];
            public int Number, Size, Repeats;

            /// <summary>When it was in a datagram.</summary>
            public double FirstS, LastS;
            public bool IsOnWebSocket;
        }
    }
}
