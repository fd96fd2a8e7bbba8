using System;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Hordehost
{
    /// <summary>What moves a lane's datagrams, and keeps it running between the game's polls.</summary>
    internal interface IDatagramSocket : IDisposable
    {
        /// <summary>From now on it gives the lane each datagram, and calls its <see cref="LaneTransport.Work"/> often.</summary>
        void Start(LaneTransport lane);

        /// <summary>It never waits or throws: a datagram that cannot be sent is lost.</summary>
        void Send(ArraySegment<byte> datagram);

        /// <summary>Asks for a call of <see cref="LaneTransport.Work"/> at once.</summary>
        void Wake();
    }

    /// <summary>
    /// One thread reads and another writes, so neither waits for the game. A socket that gets no answer is
    /// replaced, which follows the machine to a new address and tries each address of the host's name.
    /// </summary>
    internal sealed class UdpSocket : IDatagramSocket
    {
        private const int PollMs = (int)(1000 * Constants.LanePollS), ReopenMs = 250;

        private readonly object gate = new object(), alarm = new object();
        private readonly string host;
        private readonly int port;
        private Socket socket;
        private IPAddress[] addresses = new IPAddress[0];
        private int attempts;
        private double replaceAtS = double.PositiveInfinity;
        private bool woken;
        private volatile bool disposed;

        private UdpSocket(string host, int port)
        {
            this.host = host;
            this.port = port;
        }

        /// <summary>Null unless the websocket is known to go straight to its host.</summary>
        public static IDatagramSocket Beside(ITransport webSocket, int? port) =>
            (webSocket as WebSocketTransport)?.DirectUrl is Uri url ? new UdpSocket(url.DnsSafeHost, port ?? url.Port) : null;

        public void Start(LaneTransport lane)
        {
            new Thread(() => Read(lane)) { IsBackground = true, Name = "hordehost lane reader" }.Start();
            new Thread(() => Write(lane)) { IsBackground = true, Name = "hordehost lane writer" }.Start();
        }

        public void Send(ArraySegment<byte> datagram)
        {
            lock (gate)
            {
                if (socket == null) return;
                socket.Send(datagram.Array, datagram.Offset, datagram.Count, SocketFlags.None, out var error);
                replaceAtS = IsBroken(error) ? 0 : Math.Min(replaceAtS, MessageQueue.Now() + Constants.LaneFallBackS);
            }
        }

        public void Wake()
        {
            lock (alarm)
            {
                woken = true;
                Monitor.Pulse(alarm);
            }
        }

        /// <summary>The reader closes the socket, since closing one that is being read can block.</summary>
        public void Dispose() => disposed = true;

        private static bool IsBroken(SocketError error) =>
            error != SocketError.Success && error != SocketError.WouldBlock && error != SocketError.MessageSize;

        private void Write(LaneTransport lane)
        {
            while (!disposed)
            {
                lock (alarm)
                {
                    if (!woken) Monitor.Wait(alarm, PollMs);
                    woken = false;
                }
                lane.Work();
            }
        }

        private void Read(LaneTransport lane)
        {
            // One byte more shows that a datagram is too long.
            var buffer = new byte[Sealing.DatagramBytesMax + 1];
            while (!disposed)
            {
                try
                {
                    Open();
                    while (!disposed && MessageQueue.Now() < Volatile.Read(ref replaceAtS))
                        if (socket.Poll(1000 * PollMs, SelectMode.SelectRead)) Receive(lane, buffer);
                }
                catch (SocketException) { Thread.Sleep(ReopenMs); }
                catch (Exception error) when (!(error is ThreadAbortException)) { return; } // The platform has no UDP.
                finally { Close(); }
            }
        }

        private void Receive(LaneTransport lane, byte[] buffer)
        {
            var size = socket.Receive(buffer, 0, buffer.Length, SocketFlags.None, out var error);
            var isAnswer = error == SocketError.Success && lane.Receive(new ArraySegment<byte>(buffer, 0, size));
            if (isAnswer && addresses.Length > 1) addresses = new[] { addresses[(attempts - 1) % addresses.Length] };
            lock (gate) replaceAtS = isAnswer ? double.PositiveInfinity : IsBroken(error) ? 0 : replaceAtS;
        }

        /// <summary>The websocket does not tell which of the addresses it took.</summary>
        private void Open()
        {
            if (addresses.Length == 0) addresses = Dns.GetHostAddresses(host);
            var address = addresses[attempts++ % addresses.Length];
            lock (gate)
            {
                socket = new Socket(address.AddressFamily, SocketType.Dgram, ProtocolType.Udp);
                socket.Connect(address, port);
                socket.Blocking = false;
                replaceAtS = double.PositiveInfinity;
            }
        }

        private void Close()
        {
            lock (gate)
            {
                socket?.Dispose();
                socket = null;
            }
        }
    }
}
