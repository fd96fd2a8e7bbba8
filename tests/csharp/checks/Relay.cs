using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using Hordehost;

/// <summary>A seeded bad line on loopback, for one client's datagrams: 75 ms each way, with 15 ms of jitter.</summary>
internal sealed class Relay
{
    public volatile float Loss;
    public volatile bool MovesAddress;

    /// <summary>How many have come from the client, and from the host.</summary>
    public volatile int Up, Down;

    private readonly UdpClient near = Bind();
    private readonly Random random = new Random(1);
    private readonly List<KeyValuePair<double, Action>> onTheWay = new List<KeyValuePair<double, Action>>();
    private readonly IPEndPoint host;
    private UdpClient far = Bind();
    private IPEndPoint client;

    /// <summary>Has the client's lane go through it.</summary>
    public Relay(string hostUrl, ClientOptions options)
    {
        host = new IPEndPoint(IPAddress.Loopback, new Uri(hostUrl).Port);
        options.Datagrams = (webSocket, port) => UdpSocket.Beside(webSocket, ((IPEndPoint)near.Client.LocalEndPoint).Port);
        new Thread(Run) { IsBackground = true }.Start();
    }

    private static UdpClient Bind() => new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));

    private void Run()
    {
        for (IPEndPoint source = null; ; Thread.Sleep(3))
        {
            if (MovesAddress) far = Bind();
            MovesAddress = false;
            for (; near.Available > 0; Up++) Carry(near.Receive(ref client), far, host);
            for (; far.Available > 0; Down++) Carry(far.Receive(ref source), near, client);
            foreach (var due in onTheWay.Where(each => each.Key <= MessageQueue.Now()).ToList())
            {
                onTheWay.Remove(due);
                due.Value();
            }
        }
    }

    private void Carry(byte[] datagram, UdpClient from, IPEndPoint to)
    {
        var arrivalS = MessageQueue.Now() + 0.06 + 0.03 * random.NextDouble();
        if (random.NextDouble() >= Loss) onTheWay.Add(new KeyValuePair<double, Action>(arrivalS, () => from.Send(datagram, datagram.Length, to)));
    }
}
