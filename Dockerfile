# Any Debian image with Python 3.11 or later will do. To fix it to the byte, add its digest.
ARG BASE=docker.io/library/python:3.13.15-slim-trixie

FROM ${BASE} AS build
WORKDIR /source
COPY pyproject.toml requirements.txt constraints.txt README.md app.yml ./
COPY bot bot
RUN python3 -m venv /opt/logscan \
    && /opt/logscan/bin/pip install --no-cache-dir --only-binary :all: --requirement requirements.txt

FROM ${BASE}
RUN useradd --uid 10001 --user-group --create-home logscan \
    && install --directory --owner logscan --group logscan --mode 700 /data
COPY --from=build /opt/logscan /opt/logscan
ENV PATH=/opt/logscan/bin:$PATH LOGSCAN_DATA_DIR=/data PORT=8080
# A number, because Kubernetes cannot tell from a name that it is not root.
USER 10001:10001
VOLUME /data
EXPOSE 8080
# http.client, unlike urllib, ignores a proxy that is set for GitHub.
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["python3", "-c", "\
import http.client, os, sys; \
server = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT'])); \
server.request('GET', '/healthz'); \
sys.exit(server.getresponse().status != 200)"]
# No shell stands between, so SIGTERM reaches logscan and it drains.
CMD ["logscan", "serve"]
