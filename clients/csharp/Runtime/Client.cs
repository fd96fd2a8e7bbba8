using System;
using System.Collections.Generic;
using System.Text.RegularExpressions;

namespace Hordehost
{
    public enum ClientStatus { Connecting, Playing, Paused, Reconnecting, Closed }

    public struct ClientStats
    {
        /// <summary>Returns to the room on a new host, and on the same one.</summary>
        public int Migrations, Reconnects;
        public int Digests;
        public long Bytes;

        /// <summary>The longest wait between two frames.</summary>
        public double LongestPauseMs;
    }

    /// <summary>
    /// One player in one room. Call <see cref="Poll"/> once a frame, from one thread: it connects,
    /// follows the room between hosts, and makes every callback.
    /// </summary>
    public sealed partial class Client : IDisposable
    {
        private const double CatchUpS = 0.25;

        private readonly Feed feed = new Feed();
        private readonly Clock clock = new Clock();
        private readonly PingMessage ping = new PingMessage();
        private readonly ClientOptions options;
        private readonly Connector connector;
        private readonly Requests requests;
        private readonly InputWindow inputs;
        private readonly SyncCheck sync;
        private ClientStatus announced;
        private ClientStats stats;
        private double pingAtS, driveAtS;
        private bool closed;

        /// <summary>A client for the room at <c>ws://HOST:PORT/rooms/NAME</c>. Add listeners, and then poll it.</summary>
        public Client(string url, ClientOptions options = null) : this(Split(url).Groups[1].Value, options, null)
        {
            RoomName = Split(url).Groups[2].Value;
            connector.Seek(RoomPath);
        }

        internal Client(string hostUrl, ClientOptions options, LobbyRequest lobbyRequest, bool anyRoom = false, string resumedSave = null)
        {
            this.options = options ?? new ClientOptions();
            this.lobbyRequest = lobbyRequest;
            this.anyRoom = anyRoom;
            this.resumedSave = resumedSave;
            Token = this.options.Token;
            connector = new Connector(hostUrl, this.options, feed.Reader, this);
            requests = new Requests(connector, Callbacks);
            inputs = new InputWindow(connector);
            sync = new SyncCheck(Room);
            Events.MovementChanged += OnMovement;
            earlyFeed.Events.Any += earlyEvents.Add;
            if (lobbyRequest != null) connector.Seek(Lobby.Path);
        }

        /// <summary>The room is known for the first time.</summary>
        public event Action Joined;

        /// <summary>Each join and return. With <c>Rewound</c> or <c>Lost</c>, events were undone or missed.</summary>
        public event Action<WelcomeMessage> Welcomed;

        public event Action<ClientStatus> StatusChanged;

        /// <summary>The client has ended: with null after <see cref="Leave"/> or <see cref="Close"/>.</summary>
        public event Action<ClientException> Closed;

        /// <summary>The game's rules told this seat alone. Each comes once.</summary>
        public event Action<NoticeMessage> Notice;

        /// <summary>The host has put your player here: move your controller.</summary>
        public event Action<Vec3> Placed;

        /// <summary>Knockback in m/s, to apply once. It should carry the player a fifth as many metres.</summary>
        public event Action<Vec3> Pushed;

        /// <summary>The sync check has a new <see cref="Report"/>.</summary>
        public event Action<Value> Reported;

        /// <summary>The match was suspended: keep this save token for <see cref="Lobby.Resume"/>. <see cref="Closed"/> follows.</summary>
        public event Action<string> Saved;

        /// <summary>Gives the player's controls. It is called once per tick of the room.</summary>
        public Func<Controls> Drive { get; set; }

        /// <summary>Lists what the game shows, for the sync check. Without it, the client's own room is checked.</summary>
        public Action<View> DescribeView { get; set; }

        /// <summary>Draws further in the past, which rides out worse jitter but uses up rewind.</summary>
        public double ExtraDelayMs { get; set; }

        public Room Room => feed.Room;
        public Events Events => feed.Events;
        public ClientException Error { get; private set; }
        public string RoomName { get; private set; }

        /// <summary>What friends type to join, if the lobby opened the room.</summary>
        public string Code { get; private set; }

        /// <summary>A secret that resumes this seat.</summary>
        public string Token { get; private set; }

        /// <summary>This player's save token, once the match has been suspended.</summary>
        public string Save => Error?.Save;

        /// <summary>While a resumed match waits for its party: who is missing, and for how long yet.</summary>
        public PausedMessage? Gathering => connector.Gathering;

        /// <summary>Null for a spectator, and before the welcome.</summary>
        public int? Seat { get; private set; }
        public Player Me => Seat != null && Room.Players.TryGetValue(Seat.Value, out var me) ? me : null;

        /// <summary>How fast the player may run now, in m/s.</summary>
        public float Speed => (float)(MyMovement?.Speed ?? 0);

        public string Host { get; private set; }
        public string Url => connector.Url;
        public int Epoch { get; private set; }

        /// <summary>Whether the datagram lane carries its messages just now. Otherwise the websocket does.</summary>
        public bool UsesDatagrams => connector.UsesDatagrams;
        public double RoundTripMs => clock.RoundTripS * 1000;
        public double HostTick => clock.HostTick(options.Now(), Room.Tick);

        /// <summary>The sync check's <c>problems</c> that stand, their <c>counts</c>, and the <c>recent</c> ones.</summary>
        public Value Report { get; private set; } = Value.Null;

        /// <summary>Where the level's navmesh is served over HTTP, once it is known. Add <c>.json</c> for JSON.</summary>
        public string MeshUrl => Room.Scenario.IsNull ? null : $"http{Url.Substring(2)}/meshes/{Room.Scenario["mesh"].AsString()}";

        /// <summary>Whether controls would be sent now. A game that reports poses holds its player still while they would not.</summary>
        public bool Ready => CanAct && !Room.IsHeld(Seat.Value) && inputs.MaySend;

        public ClientStatus Status =>
            closed ? ClientStatus.Closed
            : connector.Paused ? ClientStatus.Paused
            : connector.Welcomed && hasSnapshot ? ClientStatus.Playing
            : joined ? ClientStatus.Reconnecting : ClientStatus.Connecting;

        public ClientStats Stats
        {
            get
            {
                stats.Bytes = connector.BytesReceived;
                return stats;
            }
        }

        private Callbacks Callbacks => Room.Callbacks;
        private string RoomPath => $"/rooms/{RoomName}?{(options.ExactStream ? "" : "view=1&")}{(options.WebSocketOnly ? "" : "lane=1")}".TrimEnd('&', '?');
        private bool CanAct => Status == ClientStatus.Playing && Me != null;

        /// <summary>Does all that is due, without waiting. What a callback throws is thrown when all is done.</summary>
        public void Poll() => Callbacks.Run(client => client.Step(), this);

        /// <summary>Sends one tick's controls, for a game with its own fixed step. False if they were dropped.</summary>
        public bool Input(Controls controls)
        {
            if (!Ready) return false;
            inputs.Send(controls, Room.DrawnTick);
            return true;
        }

        /// <summary>Reports a shot that the game judged itself: an enemy's id for each pellet that hit.</summary>
        public bool Claim(IReadOnlyList<int> hits)
        {
            if (CanAct) inputs.Claim(hits ?? throw new ArgumentNullException(nameof(hits)), Room.DrawnTick);
            return CanAct;
        }

        /// <summary>Tells the host what the player sees. False if it was dropped.</summary>
        public bool Send(CameraMessage camera)
        {
            if (CanAct) connector.Send(camera);
            return CanAct;
        }

        /// <summary>Asks the match or its rules for something. It is carried out once, even across a crash.</summary>
        public void Request(string action, Value args = null, Action<Reply> done = null) =>
            requests.Add(action, args ?? Value.Map(), done);

        /// <summary>Gives up the seat.</summary>
        public void Leave()
        {
            if (connector.Welcomed) connector.Send(new LeaveMessage());
            Close();
        }

        /// <summary>Hangs up, and keeps the seat for a client with this <see cref="Token"/>.</summary>
        public void Close()
        {
            closed = true;
            connector.Dispose();
            StopLoading();
        }

        /// <summary>Gives up the seat, unless the client is closed already. No callback comes after this.</summary>
        public void Dispose()
        {
            Callbacks.Muted = true;
            Leave();
        }

        private void Step()
        {
            try { if (!closed) connector.Poll(); }
            catch (ClientException error) { OnFailure(error); }
            var nowS = options.Now();
            FinishLoading();
            if (Status == ClientStatus.Playing) SendWhatIsDue(nowS);
            Room.DrawnTick = clock.Draw(nowS, Room.DrawnTick, Room.Tick, ExtraDelayMs / 1000);
            Drag(nowS);
            if (closed) requests.Abandon();
            if (announced == Status) return;
            Callbacks.Call(StatusChanged, announced = Status);
            if (announced == ClientStatus.Closed) Callbacks.Call(Closed, Error);
        }

        private void SendWhatIsDue(double nowS)
        {
            requests.Flush(nowS);
            if (nowS >= pingAtS)
            {
                ping.Sent = nowS;
                pingAtS = nowS + Constants.PingS;
                connector.Send(ping);
            }
            // A slow frame is made up for. A stall is not, since the player gave no input in it.
            if (nowS - driveAtS > CatchUpS) driveAtS = nowS;
            for (; driveAtS <= nowS; driveAtS += 1.0 / Room.TickRate)
                if (Drive != null && Ready) Callbacks.Call(client => client.Input(client.Drive()), this);
        }

        private static Match Split(string url)
        {
            var parts = Regex.Match(url ?? "", @"^\s*(.+)/rooms/([A-Za-z0-9][A-Za-z0-9_-]{0,63})/?\s*$");
            if (parts.Success) return parts;
            throw new ArgumentException($"'{url}' is not ws://HOST:PORT/rooms/NAME, with a name of 1 to 64 letters, digits, - and _");
        }
    }
}
