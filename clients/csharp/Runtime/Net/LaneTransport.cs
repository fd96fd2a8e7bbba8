using System;
using System.IO;
using System.Threading;

namespace Hordehost
{
    /// <summary>
    /// A websocket and its lane, as one stream of messages. Datagrams are sealed and opened on the
    /// datagram socket's threads, so the game's pays nothing for that and a slow frame delays no ack.
    /// </summary>
    internal sealed class LaneTransport : ITransport
    {
        private readonly object gate = new object();
        private readonly MessageQueue inbox = new MessageQueue();
        private readonly ITransport webSocket;
        private readonly IDatagramSocket datagrams;
        private readonly Func<double> now;
        private readonly Lane lane;
        private volatile string failure;

        /// <summary>How long ago what the lane is reading arrived.</summary>
        private double ageS;
        private long bytesReceived;
        private bool unflushed;

        public LaneTransport(ITransport webSocket, IDatagramSocket datagrams, LaneOfferMessage offer, Func<double> now)
        {
            this.webSocket = webSocket;
            this.datagrams = datagrams;
            this.now = now;
            lane = new Lane(offer, Deliver, webSocket.Send, datagrams.Send);
            datagrams.Start(this);
        }

        public bool HasOpened => true;
        public string EndReason => failure ?? webSocket.EndReason;
        public bool IsUp => lane.IsUp;

        /// <summary>All that has come from the host by either path since the last call, with or without a message.</summary>
        public long TakeBytesReceived() => Interlocked.Exchange(ref bytesReceived, 0);

        public void Send(ArraySegment<byte> message)
        {
            lock (gate)
            {
                if (failure != null) return;
                lane.Send(message);
                unflushed = true;
            }
            datagrams.Wake();
        }

        public bool TryReceive(out ArraySegment<byte> message, out double ageSeconds)
        {
            if (inbox.TryTake(out message, out ageSeconds)) return true;
            lock (gate) ReadWebSocket();
            return inbox.TryTake(out message, out ageSeconds);
        }

        /// <summary>False if the datagram is dropped.</summary>
        public bool Receive(ArraySegment<byte> datagram)
        {
            lock (gate)
            {
                ageS = 0;
                try { if (failure != null || !lane.ReceiveDatagram(datagram, now())) return false; }
                catch (InvalidDataException error) { End(error.Message); }
                Interlocked.Add(ref bytesReceived, datagram.Count);
                return true;
            }
        }

        /// <summary>Sends what is queued, and what is due: acks, lost chunks and probes.</summary>
        public void Work()
        {
            lock (gate)
            {
                var endReason = webSocket.EndReason; // Read first, so that no last message is missed.
                ReadWebSocket();
                if (endReason != null) End(endReason);
                Flush();
            }
        }

        public void Dispose()
        {
            lock (gate)
            {
                // A `leave` takes both paths, since either may be dead.
                Flush();
                if (failure == null) lane.FlushToWebSocket();
                End("the client closed the socket");
                lane.Dispose();
            }
        }

        private void Flush()
        {
            if (failure != null) return;
            try
            {
                if (unflushed) lane.Flush(now());
                unflushed = false;
                lane.Poll(now());
            }
            catch (InvalidDataException error) { End(error.Message); }
        }

        private void ReadWebSocket()
        {
            while (failure == null && webSocket.TryReceive(out var message, out ageS))
            {
                Interlocked.Add(ref bytesReceived, message.Count);
                try { lane.ReceiveWebSocket(message, now()); }
                catch (InvalidDataException error) { End(error.Message); }
            }
        }

        private void Deliver(ArraySegment<byte> message)
        {
            if (failure == null && !inbox.TryPut(message, ageS)) End("the game stopped polling");
        }

        private void End(string reason)
        {
            if (failure != null) return;
            failure = reason;
            datagrams.Dispose();
            webSocket.Dispose();
        }
    }
}
