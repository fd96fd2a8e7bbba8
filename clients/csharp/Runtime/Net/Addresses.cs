using System;
using System.Collections.Generic;
using System.Linq;

namespace Hordehost
{
    /// <summary>The hosts that may have the room, and whose turn it is.</summary>
    internal sealed class Addresses
    {
        private readonly string[] given;
        private readonly bool secure;
        private readonly Queue<string> round = new Queue<string>();
        private string[] learned = new string[0];

        public Addresses(string first, IEnumerable<string> others)
        {
            given = others.Prepend(first).Select(Trim).ToArray();
            secure = IsSecure(given[0]);
            foreach (var url in given)
                if (!Allows(url)) throw new ArgumentException($"'{url}' is not a {(secure ? "wss" : "ws")}:// address");
        }

        public bool RoundIsOver => round.Count == 0;

        public static string Trim(string url) => url.Trim().TrimEnd('/');

        /// <summary>A client that began with TLS never sends its token without.</summary>
        public bool Allows(string url) =>
            Uri.TryCreate(url, UriKind.Absolute, out var parsed) && (parsed.Scheme == "wss" || parsed.Scheme == "ws" && !secure);

        public void Learn(IEnumerable<string> urls) => learned = urls.Where(Allows).Select(Trim).ToArray();
        public bool HasOtherThan(string url) => learned.Concat(given).Any(other => other != url);
        public string Next() => round.Dequeue();

        public void StartRound(string latest, bool latestLast)
        {
            round.Clear();
            var all = learned.Concat(given).Prepend(latest).Where(url => url != null).Distinct();
            foreach (var url in all.OrderBy(url => latestLast && url == latest)) round.Enqueue(url);
        }

        private static bool IsSecure(string url) => url.StartsWith("wss:", StringComparison.OrdinalIgnoreCase);
    }
}
