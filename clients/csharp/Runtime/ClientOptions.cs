using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Hordehost
{
    public sealed class ClientOptions
    {
        /// <summary>What the other players see.</summary>
        public string Name { get; set; } = "";

        /// <summary>What the room plays, if this join opens it. Null takes the host's default.</summary>
        public string Scenario { get; set; }

        /// <summary>A map of values for the scenario's options. A room is opened with them, and one that is open must have them.</summary>
        public Value Options { get; set; }

        /// <summary>Tells the rules that no person plays this client.</summary>
        public bool Bot { get; set; }

        /// <summary>A signed ticket, if the host asks for one.</summary>
        public string Ticket { get; set; }

        /// <summary>In place of <see cref="Ticket"/>: gets a fresh one for each attempt that needs one.</summary>
        public Func<Task<string>> FetchTicket { get; set; }

        /// <summary>An earlier client's <see cref="Client.Token"/>, to take its seat.</summary>
        public string Token { get; set; }

        /// <summary>Watch without a seat.</summary>
        public bool Spectate { get; set; }

        /// <summary>More hosts to try, each as <c>ws://HOST:PORT</c>.</summary>
        public IList<string> Hosts { get; } = new List<string>();

        /// <summary>How long to look for the room at first.</summary>
        public TimeSpan ConnectTimeout { get; set; } = TimeSpan.FromSeconds(Constants.ConnectS);

        /// <summary>How long to look for it once it has been lost.</summary>
        public TimeSpan ReconnectTimeout { get; set; } = TimeSpan.FromSeconds(Constants.ReconnectS);

        /// <summary>Asks for every body's exact position in each tick, in place of a view. That takes several times the bytes.</summary>
        public bool ExactStream { get; set; }

        /// <summary>Does without the datagram lane.</summary>
        public bool WebSocketOnly { get; set; }

        /// <summary>Makes each socket. WebGL needs one of its own. Only a <see cref="WebSocketTransport"/> gets a lane.</summary>
        public TransportFactory Transport { get; set; } = (url, subprotocol) => new WebSocketTransport(url, subprotocol);

        internal Func<double> Now = MessageQueue.Now;

        /// <summary>Makes the datagram socket beside a websocket, from the port in the host's offer. Null declines the lane.</summary>
        internal Func<ITransport, int?, IDatagramSocket> Datagrams = UdpSocket.Beside;
    }

    /// <summary>Why a client ended against the game's will.</summary>
    public sealed class ClientException : Exception
    {
        internal ClientException(string code, string reason, Exception cause = null) : base($"{code}: {reason}", cause) => Code = code;

        /// <summary>A host's refusal, such as <c>room_full</c>, or else <c>unreachable</c>, <c>no_ticket</c> or <c>bad_message</c>.</summary>
        public string Code { get; }

        /// <summary>With the code <c>suspended</c>: the player's save token. A spectator gets none.</summary>
        public string Save { get; internal set; }
    }
}
