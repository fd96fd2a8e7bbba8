using System;

namespace Hordehost
{
    // From a grab until the screen has reached its end, the player is drawn as a teammate is.
    public sealed partial class Client
    {
        private const double EaseS = 0.3;

        private int draggedUntilTick;
        private double draggedSinceS;
        private Vec3 dragOffset;

        /// <summary>In each poll while an enemy's grab moves your player: put your controller here.</summary>
        public event Action<Vec3> Dragged;

        /// <summary>While it is true, turn your controller's own movement off. <see cref="Placed"/> follows.</summary>
        public bool IsDragged { get; private set; }

        private void Drag(double nowS)
        {
            var me = Me;
            var isGrabbed = me?.Grab != null;
            if (!isGrabbed && !IsDragged) return;
            var easedTick = Room.Tick + (int)Math.Ceiling(EaseS * Room.TickRate);
            if (!IsDragged)
            {
                draggedUntilTick = easedTick;
                draggedSinceS = nowS;
                dragOffset = (inputs.LastPose ?? me.DrawnPosition) - me.DrawnPosition;
            }
            if (isGrabbed) draggedUntilTick = Math.Max(draggedUntilTick, Room.Tick + 1);
            draggedUntilTick = Math.Min(draggedUntilTick, easedTick); // The room may have been rewound.
            IsDragged = me != null && (isGrabbed || Room.DrawnTick < draggedUntilTick);
            var left = (float)Math.Max(0, 1 - (nowS - draggedSinceS) / EaseS);
            if (IsDragged) Callbacks.Call(Dragged, me.DrawnPosition + dragOffset * left);
            else if (MyMovement != null) Place(MyMovement.Value);
        }
    }
}
