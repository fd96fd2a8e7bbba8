// The few shapes that everything on the map is drawn with. Sizes are CSS pixels.

export const TURN = 2 * Math.PI;
export const PALETTE = {
  void: "#0b0f15",
  text: "#e6edf5",
  dim: "#8595aa",
  danger: "#ff5470",
  good: "#4ade80",
  warning: "#fbbf24",
  shield: "#7dd3fc",
};
const SEATS = ["#4cc9f0", "#5eead4", "#93b4ff", "#b9f27c", "#ffffff", "#a5f3fc", "#c4b5fd"];

/** Players have the cool colours, and enemies the warm ones. @param {number} seat */
export const seatColour = (seat) => SEATS[seat % SEATS.length];

/** @param {number} share Of full health. */
export const healthColour = (share) =>
  share > 0.5 ? PALETTE.good : share > 0.25 ? PALETTE.warning : PALETTE.danger;

/** @param {number} value */
export const clamped = (value) => (value > 0 ? Math.min(1, value) : 0);

export class Painter {
  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.context = context;
  }

  /** Sets the look of what is drawn next. @param {string} colour */
  use(colour, alpha = 1, width = 1.5) {
    const { context } = this;
    context.fillStyle = context.strokeStyle = colour;
    context.globalAlpha = clamped(alpha);
    context.lineWidth = width;
    return this;
  }

  /** @param {number} x @param {number} y @param {number} radius */
  disc(x, y, radius) {
    this.context.beginPath();
    this.context.arc(x, y, Math.max(0, radius), 0, TURN);
    this.context.fill();
  }

  /**
   * Clockwise from the top, in turns.
   * @param {number} x @param {number} y @param {number} radius
   */
  ring(x, y, radius, from = 0, to = 1) {
    this.context.beginPath();
    this.context.arc(x, y, Math.max(0, radius), (from - 0.25) * TURN, (to - 0.25) * TURN);
    this.context.stroke();
  }

  /** @param {...[number, number]} points */
  line(...points) {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(x, y);
    this.context.stroke();
  }

  /** @param {() => void} draw */
  dashed(draw) {
    this.context.setLineDash([5, 6]);
    draw();
    this.context.setLineDash([]);
  }

  /** @param {string} text @param {number} x Its middle. @param {number} y */
  label(text, x, y, size = 11) {
    const { context } = this;
    context.font = `500 ${size}px system-ui, sans-serif`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.strokeStyle = PALETTE.void;
    context.lineWidth = 3;
    const shown = text.length > 24 ? `${text.slice(0, 23)}…` : text;
    context.strokeText(shown, x, y);
    context.fillText(shown, x, y);
  }

  /** @param {number} x Its middle. @param {number} y @param {number} width @param {number} share */
  bar(x, y, width, share, colour = healthColour(share)) {
    const { context } = this;
    context.fillStyle = PALETTE.void;
    context.fillRect(x - width / 2 - 1, y - 1, width + 2, 5);
    context.fillStyle = colour;
    context.fillRect(x - width / 2, y, width * clamped(share), 3);
  }
}

/**
 * The outline of a box, which ends where it began.
 * @param {number} x @param {number} y Its middle. @param {number} yaw Degrees.
 * @param {number} across @param {number} along
 */
export function boxCorners(x, y, yaw, across, along) {
  /** @param {number} right @param {number} ahead */
  const corner = (right, ahead) =>
    toward(...toward(x, y, yaw, (ahead * along) / 2), yaw + 90, (right * across) / 2);
  return [corner(1, 1), corner(1, -1), corner(-1, -1), corner(-1, 1), corner(1, 1)];
}

/**
 * The point that is `length` away in a direction.
 * @param {number} x @param {number} y @param {number} yaw Degrees. @param {number} length
 * @returns {[number, number]}
 */
export function toward(x, y, yaw, length) {
  const angle = (yaw / 360) * TURN;
  return [x + Math.sin(angle) * length, y - Math.cos(angle) * length];
}
