# From the root of the repository: docker build -f deploy/Dockerfile -t folkgraph .
# The base is any Debian with Python 3.11 or newer and its venv module.
ARG BASE=python:3.13-slim
FROM ${BASE}

# LightGBM needs OpenMP.
RUN apt-get update -qq \
    && apt-get install -qq -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/folkgraph folkgraph

# The kernels are outside the volume, so that a new image never meets those of an old one.
ENV NUMBA_CACHE_DIR=/var/cache/folkgraph/kernels \
    FOLKGRAPH_HOME=/var/lib/folkgraph \
    PYTHONUNBUFFERED=1

ARG EXTRAS=serve,learned
COPY . /opt/source
# Numba reads a cache only where it could write.
RUN python3 -m venv /opt/folkgraph \
    && /opt/folkgraph/bin/pip install --quiet --no-cache-dir --no-compile "/opt/source[${EXTRAS}]" \
    && /opt/folkgraph/bin/python -m compileall -q /opt/folkgraph/lib/*/site-packages/folkgraph \
    && install /opt/source/deploy/image/folkgraph /usr/local/bin/ \
    && install -m 644 /opt/source/deploy/image/cpu.sh /opt/source/deploy/image/health.py /opt/folkgraph/ \
    && . /opt/folkgraph/cpu.sh \
    && /opt/folkgraph/bin/python /opt/source/deploy/image/warm_up.py \
    && folkgraph serve --help >/dev/null \
    && chown -R folkgraph: /var/cache/folkgraph

USER 10001:10001
WORKDIR /var/lib/folkgraph
VOLUME /var/lib/folkgraph
# Every address of the container's own network. Whoever runs it decides where the port is published.
ENV FOLKGRAPH_SERVE_HOST=0.0.0.0 \
    FOLKGRAPH_SERVE_PORT=8000
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=5m CMD ["/opt/folkgraph/bin/python", "/opt/folkgraph/health.py"]
ENTRYPOINT ["folkgraph"]
CMD ["serve"]
