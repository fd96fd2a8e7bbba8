using System;
using System.IO;
using static Hordehost.Packets;

namespace Hordehost
{
    /// <summary>
    /// The client's end of a lane, without I/O or a clock. It carries messages by datagram while those pass,
    /// and else by websocket. What breaks the protocol throws <see cref="InvalidDataException"/>.
    /// </summary>
    internal sealed class Lane : IDisposable
    {
        private const int IdBytes = 4;
        private const double Never = ChunkSender.Never;

        private static readonly ArraySegment<byte> Nothing = new byte[0];

        private readonly Sealer sealer;
        private readonly Opener opener;
        private readonly ChunkSender sender = new ChunkSender();
        private readonly ChunkReceiver receiver;
        private readonly CongestionControl congestion = new CongestionControl();
        private readonly Action<ArraySegment<byte>> deliver, writeWebSocket, writeDatagram, chunksByWebSocket, chunksByDatagram;
        private byte[] packet = new byte[Sealing.DatagramBytesMax];
        private double flushedS = Never, sentS = Never, heardS = Never, upS = Never, retryS = Never, reviewS = Never, probeS = Never;
        private int failures, probes;
        private bool owesAck;

        /// <summary>The bytes that each action gets last until it returns.</summary>
        public Lane(LaneOfferMessage offer, Action<ArraySegment<byte>> deliver, Action<ArraySegment<byte>> writeWebSocket, Action<ArraySegment<byte>> writeDatagram)
        {
            if (offer.Id.Count != IdBytes) throw new InvalidDataException($"a lane's id has {offer.Id.Count} bytes");
            sealer = new Sealer(offer.ClientKey, offer.Id);
            opener = new Opener(offer.HostKey);
            receiver = new ChunkReceiver(this.deliver = deliver);
            this.writeWebSocket = writeWebSocket;
            this.writeDatagram = writeDatagram;
            chunksByWebSocket = chunks => writeWebSocket(Pack(OnWebSocket, chunks));
            chunksByDatagram = chunks => writeDatagram(sealer.Seal(Pack(opener.Lost, chunks)));
        }

        /// <summary>Whether it sends by datagram.</summary>
        public bool IsUp { get; private set; }

        /// <summary>It may only be queued, until <see cref="Flush"/>.</summary>
        public void Send(ArraySegment<byte> message)
        {
            if (sender.Count == 0) writeWebSocket(message);
            else if (message.Count > SplitBytesMax) SendByWebSocket(message);
            else sender.Add(message, congestion.Repeats);
        }

        public void Flush(double nowS)
        {
            flushedS = nowS;
            if (IsUp && nowS - Math.Min(heardS, sender.WaitingSinceS) > Constants.LaneFallBackS) FallBack(nowS);
            else if (IsUp && nowS >= reviewS) Review(nowS);
            if (!IsUp || sender.Count - sender.Ack > Window) FlushToWebSocket();
            if (!IsUp) return;
            if (!sender.WriteForDatagrams(nowS, congestion.TimeoutS, congestion.Datagrams, chunksByDatagram))
            {
                if (!owesAck && nowS - sentS < Constants.LaneKeepAliveS) return;
                chunksByDatagram(Nothing);
            }
            sentS = nowS;
        }

        /// <summary>All that is not acknowledged. Call it before the websocket is closed.</summary>
        public void FlushToWebSocket()
        {
            sender.WriteForWebSocket(chunksByWebSocket);
            if (owesAck) chunksByWebSocket(Nothing);
        }

        /// <summary>Call it every <see cref="Constants.LanePollS"/>.</summary>
        public void Poll(double nowS)
        {
            if (nowS - flushedS >= Constants.LaneQuietS) Flush(nowS);
            if (IsUp || nowS < Math.Max(probeS, retryS)) return;
            probeS = nowS + (++probes < Constants.LaneQuickProbes ? Constants.LaneProbeS : Constants.LaneSlowProbeS);
            WriteSignal(Probe, Nothing);
        }

        public void ReceiveWebSocket(ArraySegment<byte> message, double nowS)
        {
            if (message.Count > 0 && message[0] == OnWebSocket) Take(message, nowS);
            else deliver(message);
        }

        /// <summary>False if it is dropped.</summary>
        public bool ReceiveDatagram(ArraySegment<byte> datagram, double nowS)
        {
            if (!opener.TryOpen(datagram, out var plaintext) || plaintext.Count == 0) return false;
            heardS = nowS;
            if (plaintext[0] < Probe) Take(plaintext, nowS);
            else if (plaintext[0] != Challenge || plaintext.Count != 1 + TokenBytes)
                throw new InvalidDataException("a datagram is neither a packet nor a challenge");
            else if (nowS >= retryS)
            {
                WriteSignal(Echo, plaintext.Slice(1));
                GoUp(nowS);
            }
            return true;
        }

        public void Dispose()
        {
            sealer.Dispose();
            opener.Dispose();
        }

        private void Take(ArraySegment<byte> received, double nowS)
        {
            if (received.Count < HeadBytes) throw new InvalidDataException("a packet ends inside its head");
            int maskBytes = received[4], chunksAt = HeadBytes + maskBytes;
            if (maskBytes > Window / 8 || chunksAt > received.Count) throw new InvalidDataException("a packet's mask is too long");
            var firstSentS = sender.Acknowledge(Read(received, 1, 3), received.Slice(HeadBytes, maskBytes), nowS);
            if (received[0] != OnWebSocket)
            {
                congestion.Lost = received[0];
                if (IsUp && firstSentS >= upS) congestion.AddRoundTrip(nowS - firstSentS);
            }
            if (chunksAt == received.Count) return;
            owesAck = true;
            receiver.Take(received.Slice(chunksAt));
        }

        private ArraySegment<byte> Pack(int firstByte, ArraySegment<byte> chunks)
        {
            owesAck = false;
            var size = receiver.WriteHead(packet, firstByte);
            if (size + chunks.Count > packet.Length) Array.Resize(ref packet, size + chunks.Count);
            chunks.CopyTo(packet, size);
            return new ArraySegment<byte>(packet, 0, size + chunks.Count);
        }

        private void WriteSignal(byte kind, ArraySegment<byte> token)
        {
            packet[0] = kind;
            token.CopyTo(packet, 1);
            writeDatagram(sealer.Seal(new ArraySegment<byte>(packet, 0, 1 + token.Count)));
        }

        private void SendByWebSocket(ArraySegment<byte> message)
        {
            sender.WriteForWebSocket(chunksByWebSocket);
            chunksByWebSocket(sender.AddForWebSocket(message));
        }

        private void GoUp(double nowS)
        {
            probes = 0;
            if (IsUp) return;
            IsUp = true;
            upS = nowS;
            congestion.Start(nowS);
            Review(nowS);
            // Every chunk follows this empty one, and so the plain messages before it.
            if (sender.Count == 0) SendByWebSocket(Nothing);
        }

        private void Review(double nowS)
        {
            congestion.Review(nowS);
            reviewS = nowS + CongestionControl.ReviewS;
            if (sender.OldestAgeS(nowS) > Constants.LaneStuckS) FallBack(nowS);
        }

        private void FallBack(double nowS)
        {
            IsUp = false;
            sender.ForgetDatagrams();
            failures = nowS - upS < Constants.LaneSteadyS ? failures + 1 : 0;
            retryS = nowS + (failures < 3 ? 0 : Math.Min(Math.Pow(2, failures - 3), Constants.LaneRetryMaxS));
        }
    }
}
