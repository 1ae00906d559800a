-- For wrk: asks for the paths in a file, in turn, and stops after a number of requests.
local requests, sent, most = {}, 0, 0

function init(arguments)
  for path in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("GET", path) end
  most = tonumber(arguments[2])
end

function request()
  sent = sent + 1
  if sent >= most then wrk.thread:stop() end
  return requests[sent % #requests + 1]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format("%f %f %f %d\n", summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e6,
    latency:percentile(99) / 1e6, errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
