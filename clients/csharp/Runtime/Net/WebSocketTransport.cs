using System;
using System.IO;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Hordehost
{
    /// <summary>
    /// The platform's <see cref="ClientWebSocket"/>, kept off the game's thread. It reads on, and so
    /// answers the host's pings, while the game is too busy to poll.
    /// </summary>
    public sealed class WebSocketTransport : ITransport
    {
        private const int FlushMs = 500, CloseMs = (int)(1000 * Constants.LeaveS);

        private readonly ClientWebSocket socket = new ClientWebSocket();
        private readonly MessageQueue inbox = new MessageQueue(), outbox = new MessageQueue();
        private readonly object gate = new object();
        private volatile bool opened;
        private string endReason;
        private bool unsent, disposed;

        /// <summary>Connects. <paramref name="configure"/> can set a proxy, headers or certificates.</summary>
        public WebSocketTransport(Uri url, string subprotocol, Action<ClientWebSocketOptions> configure = null)
        {
            socket.Options.AddSubProtocol(subprotocol);
            var systemProxy = socket.Options.Proxy;
            configure?.Invoke(socket.Options);
            if (socket.Options.Proxy == null || socket.Options.Proxy == systemProxy) DirectUrl = url;
            new Thread(() => Run(url)) { IsBackground = true, Name = "hordehost socket" }.Start();
        }

        public bool HasOpened => opened;
        public string EndReason => Volatile.Read(ref endReason);

        /// <summary>Where datagrams may go. Null if the game has chosen a proxy, which they would go round.</summary>
        internal Uri DirectUrl { get; }

        public bool TryReceive(out ArraySegment<byte> message, out double ageSeconds) => inbox.TryTake(out message, out ageSeconds);

        public void Send(ArraySegment<byte> message)
        {
            if (!outbox.TryPut(message)) End("the host does not read");
            lock (gate)
            {
                unsent = true;
                Monitor.PulseAll(gate);
            }
        }

        public void Dispose()
        {
            lock (gate)
            {
                if (disposed) return;
                disposed = true;
                Monitor.PulseAll(gate);
                // The process may be about to end, and a `leave` should get out first.
                if (opened && unsent && EndReason == null) Monitor.Wait(gate, FlushMs);
            }
            if (opened) Task.Delay(CloseMs).ContinueWith(_ => Abort(), TaskScheduler.Default);
            else Abort();
        }

        private void Run(Uri url)
        {
            // Unity's editor cannot reload scripts while a socket of the old ones is busy.
            EventHandler unloading = (sender, args) => Abort();
            AppDomain.CurrentDomain.DomainUnload += unloading;
            try
            {
                socket.ConnectAsync(url, CancellationToken.None).GetAwaiter().GetResult();
                opened = true;
                var receiving = ReceiveAll();
                SendAll();
                socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", CancellationToken.None).Wait(CloseMs);
                receiving.Wait(CloseMs);
            }
            catch (Exception error)
            {
                End(error.GetBaseException().Message);
            }
            finally
            {
                AppDomain.CurrentDomain.DomainUnload -= unloading;
                Abort();
                socket.Dispose();
            }
        }

        private void SendAll()
        {
            while (true)
            {
                ArraySegment<byte> message;
                lock (gate)
                {
                    while (!outbox.TryTake(out message, out _))
                    {
                        unsent = false;
                        Monitor.PulseAll(gate);
                        if (disposed || EndReason != null) return;
                        Monitor.Wait(gate);
                    }
                }
                try
                {
                    socket.SendAsync(message, WebSocketMessageType.Binary, true, CancellationToken.None).GetAwaiter().GetResult();
                }
                catch (WebSocketException)
                {
                    // The host may have said why it hung up. The receiver reads that, and then ends too.
                }
            }
        }

        private async Task ReceiveAll()
        {
            var buffer = new byte[16 * 1024];
            try
            {
                for (var size = 0; ;)
                {
                    if (size > MessageQueue.BytesMax) throw new IOException("a message is too big");
                    if (size == buffer.Length) Array.Resize(ref buffer, 2 * size);
                    var space = new ArraySegment<byte>(buffer, size, buffer.Length - size);
                    var part = await socket.ReceiveAsync(space, CancellationToken.None).ConfigureAwait(false);
                    if (part.MessageType == WebSocketMessageType.Close) throw new IOException("the host closed the socket");
                    size += part.Count;
                    if (!part.EndOfMessage) continue;
                    if (!inbox.TryPut(new ArraySegment<byte>(buffer, 0, size))) throw new IOException("the game stopped polling");
                    size = 0;
                }
            }
            catch (Exception error)
            {
                End(error.GetBaseException().Message);
            }
        }

        private void End(string reason)
        {
            Interlocked.CompareExchange(ref endReason, reason, null);
            lock (gate) Monitor.PulseAll(gate);
        }

        private void Abort()
        {
            End("the client closed the socket");
            socket.Abort();
        }
    }
}
