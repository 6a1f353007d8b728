// The part that all of Fence's plugins share. It hands an event to the resident, or else to a Python process.
import { spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { accessSync, constants, existsSync, lstatSync, readlinkSync } from "node:fs"
import { connect } from "node:net"
import { dirname } from "node:path"

const settings = __SETTINGS__
const [python, pythonClient] = settings.command
const isInstalled = () => settings.command.every((path) => existsSync(path))

// The socket's path and the protocol are those of Fence's Python client.
const PROTOCOL = "2"
const MOST_BYTES = 300_000
const MILLISECONDS_OF_SILENCE = 2000
const MILLISECONDS_OF_PATIENCE = 8200
const LONGEST_SOCKET_PATH = 100
const HASH_MODULUS = 2n ** 61n - 31n

const orElse = (fallback, attempt) => {
  try {
    return attempt()
  } catch {
    return fallback
  }
}

// Nothing, if others could have put a socket there.
const socketPath = () => {
  const view = orElse("", () => readlinkSync("/proc/self/ns/mnt"))
  const identity = Buffer.from(`${dirname(pythonClient)} ${dirname(python)} ${view}`)
  const name = `/fence-${process.getuid()}/${(BigInt(`0x${identity.toString("hex")}`) % HASH_MODULUS).toString(16)}`
  const folder = process.env.XDG_RUNTIME_DIR ?? ""
  const isUsable = folder.startsWith("/") && orElse(false, () => !accessSync(folder, constants.W_OK))
  const path = (isUsable && Buffer.byteLength(folder + name) < LONGEST_SOCKET_PATH ? folder : "/tmp") + name
  const status = lstatSync(dirname(path))
  return status.isDirectory() && status.uid === process.getuid() && (status.mode & 0o777) === 0o700 ? path : undefined
}

// Its answer's text, or nothing if it is absent, declines, dies or takes too long.
const askResident = (text, directory, id) =>
  new Promise((resolve) => {
    const variables = Object.entries(process.env).map(([name, value]) => `${name}=${value}`)
    const fields = [PROTOCOL, "call", id, directory, settings.agent, "", ...variables, "", text]
    const request = Buffer.from(fields.join("\0"))
    const path = orElse(undefined, socketPath)
    if (!path || request.length > MOST_BYTES) return resolve()
    const length = Buffer.alloc(8)
    length.writeUInt32BE(request.length, 4)

    const connection = connect(path)
    const finish = (answer) => {
      clearTimeout(patience)
      clearTimeout(silence)
      connection.destroy()
      resolve(answer)
    }
    const patience = setTimeout(finish, MILLISECONDS_OF_PATIENCE)
    let silence = setTimeout(finish, MILLISECONDS_OF_SILENCE)
    const chunks = []
    connection.on("data", (chunk) => {
      clearTimeout(silence)
      silence = setTimeout(finish, MILLISECONDS_OF_SILENCE)
      chunks.push(chunk)
      if (chunk.at(-1) === 0) finish(/^\.*=(.*)\0$/s.exec(Buffer.concat(chunks).toString())?.[1])
    })
    connection.on("error", () => finish())
    connection.on("close", () => finish())
    connection.write(Buffer.concat([length, request]))
  })

const ask = async (envelope, directory) => {
  const text = JSON.stringify(envelope)
  // Node cannot tell who owns a named pipe, and the Python client can.
  if (process.platform === "win32") return askPython(text, directory)
  const id = randomBytes(12).toString("hex")
  const started = Date.now()
  const answer = await askResident(text, directory, id).catch(() => undefined)
  const reply = answer === undefined ? undefined : orElse(undefined, () => JSON.parse(answer || "{}"))
  return reply ?? askPython(text, directory, `--tried=${id},${Date.now() - started}`)
}

const askPython = (text, directory, ...tried) =>
  new Promise((resolve) => {
    const failed = (cause) => resolve({ systemMessage: `Fence failed: ${cause}, so this call was not checked.` })
    const child = spawn(python, ["-I", "-S", pythonClient, ...tried, settings.agent], {
      cwd: directory,
      windowsHide: true,
      stdio: ["pipe", "pipe", "ignore"],
      timeout: settings.seconds * 1000,
    })
    let reply = ""
    child.stdout.on("data", (chunk) => (reply += chunk))
    child.on("error", (error) => failed(error.message))
    child.on("close", (status) => {
      try {
        status === 0 ? resolve(JSON.parse(reply || "{}")) : failed(`it ended with status ${status}`)
      } catch (error) {
        failed(error.message)
      }
    })
    child.stdin.on("error", () => {})
    child.stdin.end(text)
  })
