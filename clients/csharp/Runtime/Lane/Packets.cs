using System;

namespace Hordehost
{
    /// <summary>The layout of what a datagram holds once it is opened. docs/lane.md is the specification.</summary>
    internal static class Packets
    {
        /// <summary>A first byte. One below <see cref="Probe"/> starts a packet, and is how many of 64 datagrams were missed.</summary>
        public const byte Probe = 0x80, Challenge = 0x81, Echo = 0x82, OnWebSocket = 0xC1;
        public const int TokenBytes = 8, HeadBytes = 5, ChunkHeadBytes = 6;
        public const int More = 0x8000, Unordered = 0x4000, Length = 0x3FFF;

        /// <summary>A datagram's chunks are numbered less than this far above the receiver's ack.</summary>
        public const int Window = 256;
        public const int ChunkBytesMax = 1120, ChunksBytesMax = 1130, SplitBytesMax = 8 * ChunkBytesMax;

        /// <summary>A big-endian number of up to three bytes.</summary>
        public static int Read(ArraySegment<byte> bytes, int at, int width)
        {
            var value = 0;
            for (var end = at + width; at < end; at++) value = value << 8 | bytes[at];
            return value;
        }

        public static void Write(byte[] bytes, int at, int width, int value)
        {
            for (; width > 0; value >>= 8) bytes[at + --width] = (byte)(value & 0xFF);
        }

        /// <summary>Whether a mask says that the chunk so far above its ack has come.</summary>
        public static bool Has(ArraySegment<byte> mask, int ahead) => ahead < 8 * mask.Count && (mask[ahead >> 3] >> (ahead & 7) & 1) != 0;
    }
}
