namespace Hordehost
{
    internal static class Frame
    {
        public static bool HasState(this FrameMessage frame) => frame.Cells.Array != null;

        /// <summary>Whether it is the whole of its tick, as in the exact stream. A view's tick ends with a <c>motion</c>.</summary>
        public static bool IsExact(this FrameMessage frame) => frame.HasState() && frame.Motion.Array != null;
    }
}
