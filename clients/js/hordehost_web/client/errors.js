/** The client has ended, or cannot do what was asked. */
export class ClientError extends Error {
  name = "ClientError";
}

/** A host turned the client away for good. `code` is one of the protocol's refusals. */
export class Refused extends ClientError {
  name = "Refused";

  /**
   * @param {string} code
   * @param {string} reason
   */
  constructor(code, reason) {
    super(reason);
    this.code = code;
  }
}

/** The rules suspended the match. Keep `save` for `Lobby.resume`. It is null for a spectator. */
export class Suspended extends Refused {
  name = "Suspended";

  /**
   * @param {string} reason
   * @param {string | null} save
   */
  constructor(reason, save) {
    super("suspended", reason);
    this.save = save;
  }
}

/** @param {{ code: string, reason: string, save?: string | null }} refused A host's message. */
export function refusal({ code, reason, save = null }) {
  return code === "suspended" ? new Suspended(reason, save) : new Refused(code, reason);
}

/** The match declined a request. The client plays on. */
export class Rejected extends Error {
  name = "Rejected";
}
