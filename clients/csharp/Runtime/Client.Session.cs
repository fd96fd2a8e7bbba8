using System;
using System.Collections.Generic;
using System.Security.Cryptography;

namespace Hordehost
{
    // What the client says to each new socket, and what it makes of the host's messages.
    public sealed partial class Client : IMessageHandler
    {
        private const double StaleS = 0.5;

        private readonly string nonce = NewNonce();
        private readonly LobbyRequest lobbyRequest;
        private readonly bool anyRoom;
        private readonly string resumedSave;

        /// <summary>Reads the events that come before the first snapshot, which has their effects already.</summary>
        private readonly Feed earlyFeed = new Feed();
        private readonly List<IEvent> earlyEvents = new List<IEvent>();
        private long noticed, ack;
        private int missedSeats;
        private double lastFrameS = double.NaN;
        private bool hasSnapshot, joined, frameIsLive;

        bool IMessageHandler.NeedsTicket => Token == null || RoomName == null;

        private MovementChangedEvent? MyMovement =>
            Seat != null && Room.Latest.Movement.TryGetValue(Seat.Value, out var mine) ? mine : default(MovementChangedEvent?);

        ClientMessage IMessageHandler.FirstMessage(string ticket, int redirects)
        {
            if (RoomName == null) return lobbyRequest(ticket, redirects, nonce);
            return new HelloMessage
            {
                Name = options.Name ?? "",
                Scenario = lobbyRequest == null ? options.Scenario : null,
                Options = lobbyRequest == null ? options.Options : null,
                Spectate = options.Spectate,
                Bot = options.Bot,
                Save = Token == null ? resumedSave : null,
                Nonce = nonce,
                Ticket = ticket,
                Token = Token,
                Code = Code,
                Epoch = Epoch,
                Seq = (joined ? feed : earlyFeed).Seq,
                Replied = (int)requests.Replied,
                Noticed = (int)noticed,
                Redirected = redirects > 0,
            };
        }

        void IMessageHandler.Take(HostCode code, int count, double ageSeconds)
        {
            var reader = feed.Reader;
            switch (code)
            {
                case HostCode.Frame: OnFrame(new FrameMessage(reader, count), ageSeconds); break;
                case HostCode.Motion: OnMotion(new MotionMessage(reader, count), ageSeconds); break;
                case HostCode.Snapshot: OnSnapshot(new SnapshotMessage(reader, count)); break;
                case HostCode.Welcome: OnWelcome(new WelcomeMessage(reader, count)); break;
                case HostCode.Digest: OnDigest(new DigestMessage(reader, count), ageSeconds); break;
                case HostCode.Verdict: OnVerdict(new VerdictMessage(reader, count)); break;
                case HostCode.Notice: OnNotice(new NoticeMessage(reader, count)); break;
                case HostCode.Reply: requests.Take(new ReplyMessage(reader, count)); break;
                case HostCode.Pong: clock.NotePong(options.Now() - ageSeconds - new PongMessage(reader, count).Sent); break;
                case HostCode.RoomFound: OnRoomFound(new RoomFoundMessage(reader, count)); break;
            }
        }

        private void OnRoomFound(RoomFoundMessage found)
        {
            RoomName = found.Room;
            Code = found.Code;
            connector.Seek(RoomPath, found.Url);
        }

        private void OnWelcome(WelcomeMessage welcome)
        {
            if (welcome.Epoch < Epoch && !welcome.Rewound)
            {
                connector.Drop("it has an old copy of the room");
                return;
            }
            welcome.Rewound |= Room.Tick > welcome.KeptTick;
            if (Host != null && welcome.Epoch != Epoch) stats.Migrations++;
            else if (Host != null) stats.Reconnects++;
            Host = welcome.Host;
            Epoch = welcome.Epoch;
            Seat = welcome.Seat;
            Token = welcome.Token;
            Code = welcome.Code;
            noticed = welcome.Noticed;
            hasSnapshot = false;
            feed.Take(welcome);
            connector.MarkWelcomed(Room.TickRate);
            if (!joined) earlyFeed.Take(welcome);
            clock.Restart(Room.TickRate);
            inputs.Resume(welcome);
            requests.Resume(welcome.Requests);
            Callbacks.Call(Welcomed, welcome);
        }

        private void OnSnapshot(SnapshotMessage snapshot)
        {
            ack = Mine(snapshot.Acks);
            feed.Take(snapshot);
            hasSnapshot = true;
            FollowLevel();
            if (MyMovement != null) Correct(MyMovement.Value);
            if (joined) return;
            joined = true;
            Callbacks.Call(Joined);
            foreach (var e in earlyEvents) Events.AnnounceEarly(e);
            earlyEvents.Clear();
        }

        private void OnFrame(FrameMessage frame, double ageSeconds)
        {
            Resume();
            frameIsLive = frame.HasState() && ageSeconds < StaleS;
            if (frame.IsExact()) NoteTick(frame.Tick, ack + Mine(frame.Acks), ageSeconds);
            (joined ? feed : earlyFeed).Take(frame);
        }

        private void OnMotion(MotionMessage motion, double ageSeconds)
        {
            if (!hasSnapshot || !feed.Take(motion)) return;
            Resume();
            NoteTick(motion.Tick, motion.Ack, ageSeconds);
            Room.EndTick();
        }

        private void Resume()
        {
            if (connector.Paused) clock.Restart(Room.TickRate);
            connector.Resume();
        }

        /// <summary>This seat's number in a list that has one for each, or 0 for a spectator.</summary>
        private long Mine(ArraySegment<byte> bySeat)
        {
            feed.Reader.Start(bySeat);
            if (Seat == null || Seat >= feed.Reader.Array()) return 0;
            feed.Reader.Skip(Seat.Value);
            return feed.Reader.Long();
        }

        private void NoteTick(int tick, long newAck, double ageSeconds)
        {
            ack = newAck;
            if (Seat != null) inputs.Advance(ack, tick);
            var arrivedS = options.Now() - ageSeconds;
            clock.NoteFrame(tick, arrivedS);
            if (!double.IsNaN(lastFrameS)) stats.LongestPauseMs = Math.Max(stats.LongestPauseMs, 1000 * (arrivedS - lastFrameS));
            lastFrameS = arrivedS;
        }

        private void OnMovement(MovementChangedEvent e)
        {
            if (e.Seat != Seat) return;
            Correct(e);
            if (frameIsLive && (e.PushX != 0 || e.PushZ != 0)) Callbacks.Call(Pushed, new Vec3((float)e.PushX, 0, (float)e.PushZ));
        }

        private void Correct(MovementChangedEvent e)
        {
            inputs.Overrule(e);
            if (!IsDragged) Place(e);
        }

        private void Place(MovementChangedEvent e)
        {
            if (e.Placement == inputs.Placement) return;
            inputs.Placement = e.Placement;
            Callbacks.Call(Placed, new Vec3((float)e.X, (float)e.Y, (float)e.Z));
        }

        private void OnDigest(DigestMessage digest, double ageSeconds)
        {
            stats.Digests++;
            // A game that has not been polling has not been drawing either, and that is no drift.
            var delayS = Math.Abs(Room.Tick - Room.DrawnTick) / Room.TickRate;
            var drawing = ageSeconds < StaleS && delayS < StaleS + ExtraDelayMs / 1000;
            sync.Answer(digest, feed.IsComplete(digest.Tick), drawing ? DescribeView : null, delayS);
            // As a callback, because a NaN in the game's view throws.
            Callbacks.Call(client => client.connector.Send(client.sync.Reply), this);
        }

        private void OnVerdict(VerdictMessage verdict)
        {
            if (!verdict.Report.IsNull) Callbacks.Call(Reported, Report = verdict.Report);
        }

        private void OnNotice(NoticeMessage notice)
        {
            if (notice.Seq <= noticed) return;
            noticed = notice.Seq;
            Callbacks.Call(Notice, notice);
        }

        private void OnFailure(ClientException error)
        {
            var missedSeat = error.Code == "room_full" || error.Code == "room_closed" || error.Code == "no_such_room" || error.Code == "round_in_play";
            if (anyRoom && missedSeat && Host == null && ++missedSeats < Constants.QuickJoinsMax)
            {
                RoomName = Code = null;
                connector.Seek(Lobby.Path);
                connector.BackOff();
                return;
            }
            Error = error;
            if (Save != null) Callbacks.Call(Saved, Save);
            Close();
        }

        private static string NewNonce()
        {
            var bytes = new byte[18];
            using (var random = RandomNumberGenerator.Create()) random.GetBytes(bytes);
            return Convert.ToBase64String(bytes);
        }
    }
}
