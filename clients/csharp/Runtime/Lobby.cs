using System;
using System.Collections.Generic;
using System.Linq;

namespace Hordehost
{
    /// <summary>Finds rooms. Each client that it makes asks the lobby, and joins, as it is polled.</summary>
    public sealed class Lobby
    {
        internal const string Path = "/lobby";

        private readonly string url;
        private readonly ClientOptions options;

        /// <summary>The lobby of the host at <c>ws://HOST:PORT</c>, and of all that share its store.</summary>
        public Lobby(string url, ClientOptions options = null)
        {
            this.url = url ?? throw new ArgumentNullException(nameof(url));
            this.options = options ?? new ClientOptions();
        }

        /// <summary>Opens a room, whose <see cref="Client.Code"/> friends can type.</summary>
        public Client Create(string scenario = null, bool isPublic = false, int? seats = null) =>
            new Client(url, options, (ticket, redirects, nonce) => new CreateRoomMessage
            {
                Scenario = scenario ?? options.Scenario, Public = isPublic, Seats = seats, Options = options.Options,
                Ticket = ticket, Redirects = redirects,
            });

        /// <summary>Joins by a code, as the player typed it.</summary>
        public Client Join(string code) =>
            new Client(url, options, (ticket, redirects, nonce) => new FindRoomMessage
            {
                Code = code ?? "", Ticket = ticket, Redirects = redirects,
            });

        /// <summary>Takes a seat in a public room that has the <see cref="ClientOptions.Options"/>, new if need be.</summary>
        public Client QuickJoin(string scenario = null) =>
            new Client(url, options, (ticket, redirects, nonce) => new QuickJoinMessage
            {
                Scenario = scenario ?? options.Scenario, Options = options.Options, Nonce = nonce, Ticket = ticket, Redirects = redirects,
            }, anyRoom: true);

        /// <summary>Takes a player's old seat in a match that was suspended, with their <see cref="Client.Save"/>.</summary>
        public Client Resume(string save) =>
            new Client(url, options, (ticket, redirects, nonce) => new ResumeSaveMessage
            {
                Save = save ?? "", Ticket = ticket, Redirects = redirects,
            }, resumedSave: save);

        /// <summary>Asks for the public rooms, of one scenario or of all.</summary>
        public RoomSearch List(string scenario = null) => new RoomSearch(url, options, scenario);
    }

    internal delegate ClientMessage LobbyRequest(string ticket, int redirects, string nonce);

    /// <summary>A public room.</summary>
    public sealed class RoomListing
    {
        private readonly Value fields;

        internal RoomListing(Value fields) => this.fields = fields;

        /// <summary>What to make a <see cref="Client"/> with.</summary>
        public string RoomUrl => $"{Addresses.Trim(fields["url"].AsString())}/rooms/{Room}";
        public string Room => fields["room"].AsString();
        public string Code => fields["code"].AsString();
        public string Scenario => fields["scenario"].AsString();
        public string Phase => fields["phase"].AsString();
        public int Players => fields["players"].AsInt();
        public int Seats => fields["seats"].AsInt();
        public int Spectators => fields["spectators"].AsInt();
        public bool Joinable => fields["joinable"].AsBool();
        public Value Options => fields["options"];
    }

    /// <summary>A request for the list of rooms. Poll it until it is done.</summary>
    public sealed class RoomSearch : IMessageHandler, IDisposable
    {
        private readonly Reader reader = new Reader();
        private readonly Connector connector;
        private readonly string scenario;
        private bool done;

        internal RoomSearch(string url, ClientOptions options, string scenario)
        {
            this.scenario = scenario;
            connector = new Connector(url, options, reader, this);
            connector.Seek(Lobby.Path);
        }

        /// <summary>Up to 100, the best to join first.</summary>
        public IReadOnlyList<RoomListing> Rooms { get; private set; } = new RoomListing[0];
        public int Total { get; private set; }
        public ClientException Error { get; private set; }

        bool IMessageHandler.NeedsTicket => true;

        /// <summary>Whether it is done, with its <see cref="Rooms"/> or an <see cref="Error"/>.</summary>
        public bool Poll()
        {
            try { if (!done) connector.Poll(); }
            catch (ClientException error)
            {
                Error = error;
                Dispose();
            }
            return done;
        }

        public void Dispose()
        {
            done = true;
            connector.Dispose();
        }

        ClientMessage IMessageHandler.FirstMessage(string ticket, int redirects) =>
            new ListRoomsMessage { Scenario = scenario, Ticket = ticket, Redirects = redirects };

        void IMessageHandler.Take(HostCode code, int count, double ageSeconds)
        {
            if (code != HostCode.RoomList) return;
            var list = new RoomListMessage(reader, count);
            Rooms = list.Rooms.Items.Select(fields => new RoomListing(fields)).ToArray();
            Total = list.Total;
            Dispose();
        }
    }
}
