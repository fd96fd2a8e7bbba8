using System;

namespace Hordehost
{
    /// <summary>
    /// One websocket, which starts to connect when it is made. The client calls it from one thread, and
    /// never waits on it. <c>Dispose</c> should let what has been sent leave first.
    /// </summary>
    public interface ITransport : IDisposable
    {
        /// <summary>Whether the handshake has been done.</summary>
        bool HasOpened { get; }

        /// <summary>Why nothing more will arrive, or null. What has arrived can still be received.</summary>
        string EndReason { get; }

        /// <summary>Copies a binary message, and sends it as soon as the socket is open.</summary>
        void Send(ArraySegment<byte> message);

        /// <summary>The next whole message, which must last until the next call, and how long ago it arrived.</summary>
        bool TryReceive(out ArraySegment<byte> message, out double ageSeconds);
    }

    public delegate ITransport TransportFactory(Uri url, string subprotocol);
}
