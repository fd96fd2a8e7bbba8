using System;
using System.Collections.Generic;

namespace Hordehost
{
    /// <summary>Numbers inputs and poses, and keeps them until the host has taken them.</summary>
    internal sealed class InputWindow
    {
        private readonly Queue<Step> unacked = new Queue<Step>();
        private readonly InputMessage input = new InputMessage();
        private readonly PoseMessage pose = new PoseMessage();
        private readonly ClaimMessage claim = new ClaimMessage();
        private readonly Connector connector;
        private long lastSeq;
        private int creditMax, credit, creditTick;

        public InputWindow(Connector connector) => this.connector = connector;

        public bool TakesPoses { get; private set; }
        public int? Placement { get; set; }

        public Vec3? LastPose { get; private set; }

        /// <summary>Whether the host would play one more, even if a stall bunched it with those on their way.</summary>
        public bool MaySend => unacked.Count < Math.Min(credit + 1, creditMax);

        public void Resume(WelcomeMessage welcome)
        {
            TakesPoses = welcome.Scenario["players"]["movement"].AsString() == "poses";
            creditMax = welcome.Scenario["catch_up_ticks"].AsInt();
            lastSeq = Math.Max(lastSeq, welcome.Ack);
            if (welcome.Rewound) Placement = null;
            Acknowledge(welcome.Ack);
            foreach (var step in unacked) connector.Send(Fill(step));
        }

        /// <summary>Each tick earns one credit, even one that was skipped, and each step that the host took costs one.</summary>
        public void Advance(long ack, int tick)
        {
            credit = Math.Max(0, Math.Min(credit + tick - creditTick, creditMax) - Acknowledge(ack));
            creditTick = tick;
        }

        public void Overrule(MovementChangedEvent e)
        {
            Acknowledge(e.Ack);
            credit = e.Credit;
            creditTick = e.Stamp.Tick;
        }

        public void Send(Controls controls, double drawnTick)
        {
            var step = new Step { Seq = lastSeq + 1, Controls = controls, Drawn = drawnTick, Placement = Placement ?? 0 };
            connector.Send(Fill(step));
            lastSeq++;
            if (TakesPoses) LastPose = controls.Position;
            unacked.Enqueue(step);
        }

        public void Claim(IReadOnlyList<int> hits, double drawnTick)
        {
            claim.Hits = hits;
            claim.After = (int)lastSeq;
            claim.Tick = (int)drawnTick;
            claim.Fraction = (float)(drawnTick % 1);
            connector.Send(claim);
        }

        private int Acknowledge(long seq)
        {
            var taken = 0;
            for (; unacked.Count > 0 && unacked.Peek().Seq <= seq; taken++) unacked.Dequeue();
            return taken;
        }

        private ClientMessage Fill(Step step)
        {
            var controls = step.Controls;
            pose.Seq = input.Seq = step.Seq;
            pose.Tick = input.Tick = (int)step.Drawn;
            pose.Fraction = input.Fraction = (float)(step.Drawn % 1);
            pose.Yaw = input.Yaw = controls.Yaw;
            pose.Pitch = input.Pitch = controls.Pitch;
            pose.Fire = input.Fire = controls.Fire;
            pose.Equip = input.Equip = controls.Equip;
            pose.Reload = input.Reload = controls.Reload;
            pose.Revive = input.Revive = controls.Revive;
            pose.Position = controls.Position;
            pose.Placement = step.Placement;
            input.MoveX = controls.MoveX;
            input.MoveZ = controls.MoveZ;
            return TakesPoses ? (ClientMessage)pose : input;
        }

        private struct Step
        {
            public long Seq;
            public Controls Controls;
            public double Drawn;
            public int Placement;
        }
    }
}
