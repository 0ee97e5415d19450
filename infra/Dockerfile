FROM python:3.11.14-slim-bookworm AS build
# "[gpu]" adds torch and transformers.
ARG EXTRAS=""
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY src src
RUN python -m venv /opt/hackles && /opt/hackles/bin/pip install --no-cache-dir ".${EXTRAS}"
# The roles use a server, and the embedded engine is half of the installation.
RUN /opt/hackles/bin/pip uninstall --yes chdb chdb-core pandas

FROM python:3.11.14-slim-bookworm
# LightGBM links OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home hackles && install -d -o hackles /data
COPY --from=build /opt/hackles /opt/hackles
ENV PATH=/opt/hackles/bin:$PATH HACKLES_DATA=/data
USER hackles
WORKDIR /home/hackles
ENTRYPOINT ["hackles"]
