// Finding a room: create one, look up a code, quick-join, or list them.

import { backoffMs, hostOf, mayFollow } from "./addresses.js";
import { Client } from "./client.js";
import { codecFor } from "./codecs.js";
import { CONNECT_MS, QUICK_JOINS_MAX, REDIRECTS_MAX } from "./constants.js";
import { ClientError, Refused, refusal } from "./errors.js";
import { newNonce, ticketOf } from "./identity.js";
import { Socket } from "./socket.js";

/** @import { Options } from "./client.js" */
/** @import { Command, Message } from "./codecs.js" */
/** @import { CreateRoomCommand, RoomFoundMessage, RoomListMessage } from "./protocol.js" */

/** @typedef {Extract<Command, { redirects?: number }>} LobbyRequest */
/**
 * @typedef {{ room: string, code: string, url: string, scenario: string, players: number,
 *   seats: number, spectators: number, phase: string, joinable: boolean,
 *   options: Record<string, unknown> }} Listing
 */

/** What a room may say if it changed between the lobby's answer and the hello. */
const MISSED = ["room_full", "room_closed", "no_such_room", "round_in_play"];

/**
 * Each way of joining gives a connected client. `prepare` is called with it before it connects,
 * which is the time to add listeners that must not miss an event.
 */
export class Lobby {
  #hosts;
  #options;

  /**
   * @param {string | URL} url Any host, as `ws://HOST:PORT`.
   * @param {Options} options For the lobby, and for the clients that it makes.
   */
  constructor(url, options = {}) {
    this.#hosts = [url, ...(options.hosts ?? [])].map(hostOf);
    this.#options = options;
  }

  /**
   * Open a room and join it. Friends join with the client's `code`.
   * @param {Pick<CreateRoomCommand, "scenario" | "public" | "seats" | "options">} room
   * @param {(client: Client) => void} [prepare]
   */
  async create(room = {}, prepare) {
    const { scenario, options } = this.#options;
    return this.#enter(
      await this.#ask({ scenario, options, ...room, type: "create_room" }),
      prepare,
    );
  }

  /**
   * @param {string} code As a player typed it.
   * @param {(client: Client) => void} [prepare]
   */
  async join(code, prepare) {
    return this.#enter(await this.#ask({ type: "find_room", code }), prepare);
  }

  /**
   * Take a player's old seat in a match that was suspended.
   * @param {string} save That player's `client.save`.
   * @param {(client: Client) => void} [prepare]
   */
  async resume(save, prepare) {
    return this.#enter(await this.#ask({ type: "resume_save", save }), prepare, { save });
  }

  /**
   * Join a public room that has the lobby's `options`. It is opened if none has a seat.
   * @param {string | null} [scenario]
   * @param {(client: Client) => void} [prepare] Called again if the room turns out to be full.
   */
  async quickJoin(scenario = this.#options.scenario, prepare) {
    const [nonce, { options }] = [newNonce(), this.#options];
    for (let attempt = 1; ; attempt++) {
      const found = await this.#ask({ type: "quick_join", scenario, nonce, options });
      try {
        return await this.#enter(found, prepare, { nonce });
      } catch (error) {
        const missed = error instanceof Refused && MISSED.includes(error.code);
        if (!missed || attempt === QUICK_JOINS_MAX) throw error;
      }
    }
  }

  /**
   * Up to 100 public rooms, the best to join first, and how many there are in all.
   * @param {string | null} [scenario] By default, those of every scenario.
   * @returns {Promise<{ rooms: Listing[], total: number }>}
   */
  async list(scenario) {
    const { rooms, total } = await this.#ask({ type: "list_rooms", scenario });
    return { rooms: /** @type {Listing[]} */ (rooms), total };
  }

  /**
   * @param {RoomFoundMessage} found
   * @param {(client: Client) => void} [prepare]
   * @param {Options} [own] What the lobby's answer is held for.
   */
  #enter({ url, room, code }, prepare, own) {
    const host = mayFollow(this.#hosts[0], url) ? url : this.#hosts[0];
    const found = { scenario: null, options: null, hosts: this.#hosts, code };
    const options = { ...this.#options, nonce: undefined, ...found, ...own };
    const client = new Client(`${hostOf(host)}/rooms/${room}`, options);
    prepare?.(client);
    return client.connect();
  }

  /**
   * Ask each host in turn, until one answers or time is up.
   * @template {LobbyRequest} Q
   * @param {Q} request
   * @returns {Promise<Q extends { type: "list_rooms" } ? RoomListMessage : RoomFoundMessage>}
   */
  async #ask(request) {
    const timeoutMs = this.#options.connectTimeoutMs ?? CONNECT_MS;
    const deadlineMs = performance.now() + timeoutMs;
    let failure = "";
    for (let round = 0; performance.now() < deadlineMs; round++) {
      for (const host of this.#hosts) {
        const answer = await this.#follow(host, request, timeoutMs / this.#hosts.length);
        if (typeof answer !== "string") return /** @type {any} */ (answer);
        failure = `${host}: ${answer}`;
      }
      await new Promise((resolve) => setTimeout(resolve, backoffMs(round)));
    }
    throw new ClientError(`no lobby was reached in ${timeoutMs / 1000} s (${failure})`);
  }

  /**
   * @param {string} host
   * @param {LobbyRequest} request
   * @param {number} timeoutMs
   * @returns {Promise<Message | string>} The answer, or why another attempt is needed.
   */
  async #follow(host, request, timeoutMs) {
    const ticket = await ticketOf(this.#options);
    for (let redirects = 0, at = host; redirects <= REDIRECTS_MAX; redirects++) {
      const answer = await this.#exchange(at, { ...request, ticket, redirects }, timeoutMs);
      if (typeof answer === "string") return answer;
      if (answer.type === "refused") {
        if (answer.retry) return answer.reason;
        throw refusal(answer);
      }
      if (answer.type !== "redirect") return answer;
      if (!answer.url || !mayFollow(host, answer.url)) break;
      at = hostOf(answer.url);
    }
    return "its redirects led to no answer";
  }

  /**
   * @param {string} host
   * @param {LobbyRequest} request
   * @param {number} timeoutMs
   * @returns {Promise<Message | string>}
   */
  #exchange(host, request, timeoutMs) {
    const { WebSocket = globalThis.WebSocket, format = "msgpack" } = this.#options;
    const codec = codecFor(format);
    const data = codec.encode(request);
    const socket = new Socket(WebSocket, `${host}/lobby`, codec.subprotocol);
    const timer = setTimeout(() => socket.end("it does not answer"), timeoutMs);
    socket.send(data);
    return new Promise((resolve) => {
      socket.onData = (data) => {
        try {
          const answer = codec.decode(data);
          if (!answer) return;
          resolve(answer);
          socket.end("answered");
        } catch (error) {
          socket.end(`its answer could not be read: ${error}`);
        }
      };
      socket.onEnd = (why) => {
        clearTimeout(timer);
        resolve(why);
      };
    });
  }
}
