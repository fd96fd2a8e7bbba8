using System;
using System.IO;
using System.Threading.Tasks;

namespace Hordehost
{
    /// <summary>Gives a connector the first message for each socket, and takes the host's answers.</summary>
    internal interface IMessageHandler
    {
        bool NeedsTicket { get; }
        ClientMessage FirstMessage(string ticket, int redirects);
        void Take(HostCode code, int count, double ageSeconds);
    }

    /// <summary>
    /// Keeps one socket to whichever host answers at a path. Its timers count only time in which the
    /// game polls, so a level load or a breakpoint is not taken for a host's silence.
    /// </summary>
    internal sealed class Connector : IDisposable
    {
        private const string Subprotocol = "hordehost.v1.msgpack";

        private readonly ClientOptions options;
        private readonly IMessageHandler handler;
        private readonly Reader reader;
        private readonly Writer writer = new Writer();
        private readonly Addresses addresses;
        private readonly Random jitter = new Random(Guid.NewGuid().GetHashCode());
        private ITransport socket, standby;
        private Task<string> ticket;
        private string path, target, standbyUrl, welcomedUrl, failure = "no host answered";
        private double polledS = double.NaN, nowS, silenceS, heardS, connectAtS, giveUpAtS, pauseS, pausedSinceS = double.NaN;
        private int redirects;
        private bool standbyAnnounced, welcomedWentSilent, disposed;

        public Connector(string url, ClientOptions options, Reader reader, IMessageHandler handler)
        {
            addresses = new Addresses(url, options.Hosts);
            this.options = options;
            this.reader = reader;
            this.handler = handler;
        }

        /// <summary>The host of the latest socket.</summary>
        public string Url { get; private set; }

        /// <summary>Whether this socket has been welcomed.</summary>
        public bool Welcomed { get; private set; }
        public bool Paused => !double.IsNaN(pausedSinceS);
        public PausedMessage? Gathering { get; private set; }
        public long BytesReceived { get; private set; }
        public bool UsesDatagrams => (socket as LaneTransport)?.IsUp ?? false;

        /// <summary>Starts to look for a path, on this host first if there is one.</summary>
        public void Seek(string newPath, string url = null)
        {
            HangUp();
            if (path == null) giveUpAtS = options.ConnectTimeout.TotalSeconds;
            path = newPath;
            redirects = 0;
            target = url != null && addresses.Allows(url) ? Addresses.Trim(url) : null;
            addresses.StartRound(target, false);
        }

        public void MarkWelcomed(int tickRate)
        {
            Welcomed = true;
            silenceS = Math.Max(Constants.SilenceS, (double)Constants.SilenceTicks / tickRate);
            welcomedUrl = Url;
            redirects = 0;
            pauseS = 0;
        }

        public void Resume()
        {
            pausedSinceS = double.NaN;
            Gathering = null;
        }

        public ArraySegment<byte> Encode(ClientMessage message) => writer.Encode(message);
        public void Send(ArraySegment<byte> message) => socket?.Send(message);
        public void Send(ClientMessage message) => Send(Encode(message));

        /// <summary>Hands over what has arrived, and reconnects. It throws <see cref="ClientException"/> at the end.</summary>
        public void Poll()
        {
            var realS = options.Now();
            if (!double.IsNaN(polledS)) nowS += Math.Min(realS - polledS, Constants.CheckS);
            polledS = realS;
            if (socket != null) Drain();
            if (socket is LaneTransport lane) NoteHeard(lane.TakeBytesReceived());
            if (disposed) return;
            if (socket != null) Watch();
            if (!Welcomed && !Paused && nowS > giveUpAtS) throw new ClientException("unreachable", failure);
            if (socket == null && nowS >= connectAtS) Connect();
        }

        /// <summary>Gives this socket up, for the next host's.</summary>
        public void Drop(string reason, bool silent = false)
        {
            failure = $"{Url}: {reason}";
            redirects = 0;
            if (Welcomed || Paused) giveUpAtS = nowS + options.ReconnectTimeout.TotalSeconds;
            if (Welcomed) addresses.StartRound(welcomedUrl, welcomedWentSilent = silent);
            HangUp();
            if (addresses.RoundIsOver) BackOff();
        }

        /// <summary>Exponential backoff with jitter, so that a host's clients do not all reconnect at once.</summary>
        public void BackOff()
        {
            pauseS = Math.Clamp(pauseS * 2, Constants.BackoffS, Constants.BackoffMaxS);
            connectAtS = nowS + pauseS * (0.5 + jitter.NextDouble() / 2);
            addresses.StartRound(welcomedUrl, welcomedWentSilent);
        }

        public void Dispose()
        {
            disposed = true;
            HangUp();
            DropStandby();
        }

        private void Drain()
        {
            var draining = socket;
            var endReason = draining.EndReason; // Read first, so that no last message is missed.
            while (socket == draining && draining.TryReceive(out var message, out var ageSeconds))
            {
                if (!(draining is LaneTransport)) NoteHeard(message.Count);
                try { Take(reader.Open(message, out var count), count, ageSeconds); }
                catch (Exception error) when (error is InvalidDataException || error is InvalidCastException || error is IndexOutOfRangeException)
                {
                    throw new ClientException("bad_message", $"{Url} broke the protocol: {error.Message}", error);
                }
            }
            if (socket == draining && endReason != null) Drop(endReason);
            else if (socket != draining && socket is LaneTransport) Drain();
        }

        private void NoteHeard(long bytes)
        {
            if (bytes > 0) heardS = nowS;
            BytesReceived += bytes;
        }

        private void Take(HostCode code, int count, double ageSeconds)
        {
            switch (code)
            {
                case HostCode.Hosts: addresses.Learn(new HostsMessage(reader, count).Urls); break;
                case HostCode.Prepare: Prepare(new PrepareMessage(reader, count).Url); break;
                case HostCode.Redirect: Follow(new RedirectMessage(reader, count).Url); break;
                case HostCode.Paused: Pause(new PausedMessage(reader, count)); break;
                case HostCode.LaneOffer: OpenLane(new LaneOfferMessage(reader, count)); break;
                case HostCode.Refused:
                    var refused = new RefusedMessage(reader, count);
                    if (!refused.Retry) throw new ClientException(refused.Code, refused.Reason) { Save = refused.Save };
                    Drop(refused.Reason);
                    break;
                default: handler.Take(code, count, ageSeconds); break;
            }
        }

        private void OpenLane(LaneOfferMessage offer)
        {
            if (options.WebSocketOnly || socket is LaneTransport) return;
            var datagrams = options.Datagrams(socket, offer.Port);
            if (datagrams != null) socket = new LaneTransport(socket, datagrams, offer, options.Now);
        }

        /// <summary>A host that waits for a party is well, so that time does not count against it.</summary>
        private void Pause(PausedMessage paused)
        {
            Gathering = paused.Waiting?.Count > 0 ? paused : default(PausedMessage?);
            if (!Paused || Gathering != null) pausedSinceS = nowS;
        }

        private void Watch()
        {
            if (standby != null && standby.HasOpened && Welcomed && !standbyAnnounced)
            {
                standbyAnnounced = true;
                Send(new StandbyMessage());
            }
            if (UsesDatagrams) silenceS = Math.Max(silenceS, Constants.LaneSilenceS);
            var timeoutS = Welcomed ? Math.Max(silenceS, Paused ? Constants.PausedS : 0) : socket.HasOpened ? Constants.AnswerS : Constants.OpenS;
            if (nowS - heardS > timeoutS) Drop("it does not answer", silent: true);
            else if (nowS - pausedSinceS > Constants.PausedS)
            {
                pausedSinceS = nowS;
                if (addresses.HasOtherThan(Url)) Drop("it stays paused", silent: true);
            }
        }

        private void Prepare(string url)
        {
            DropStandby();
            if (!addresses.Allows(url)) return;
            standby = Open(standbyUrl = Addresses.Trim(url));
            standby.Send(Encode(new StandbyMessage()));
            standbyAnnounced = false;
        }

        private void Follow(string url)
        {
            var hops = redirects + 1;
            var followed = url != null && addresses.Allows(url) && hops <= Constants.RedirectsMax;
            if (Welcomed || !followed) Drop(url == null ? "it sent the client away" : $"it sent the client to {url}", silent: true);
            if (!followed) return;
            HangUp();
            redirects = hops;
            target = Addresses.Trim(url);
            connectAtS = nowS;
        }

        private void Connect()
        {
            if (!TryTicket(out var signed)) return;
            if (target == null && addresses.RoundIsOver) addresses.StartRound(welcomedUrl, welcomedWentSilent);
            Url = target ?? addresses.Next();
            target = null;
            if (standby != null && standbyUrl == Url && standby.EndReason == null)
            {
                socket = standby;
                standby = null;
            }
            DropStandby();
            socket = socket ?? Open(Url);
            heardS = nowS;
            Send(handler.FirstMessage(signed, redirects));
        }

        private bool TryTicket(out string signed)
        {
            signed = handler.NeedsTicket ? options.Ticket : null;
            if (!handler.NeedsTicket || options.FetchTicket == null) return true;
            try
            {
                ticket = ticket ?? options.FetchTicket();
                if (!ticket.IsCompleted) return false;
                signed = ticket.GetAwaiter().GetResult();
            }
            catch (Exception error)
            {
                throw new ClientException("no_ticket", error.Message, error);
            }
            ticket = null;
            return true;
        }

        private ITransport Open(string url) => options.Transport(new Uri(url + path), Subprotocol);

        private void HangUp()
        {
            socket?.Dispose();
            socket = null;
            Welcomed = false;
            Resume();
        }

        private void DropStandby()
        {
            standby?.Dispose();
            standby = null;
        }
    }
}
