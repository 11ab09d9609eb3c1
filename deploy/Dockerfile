# From the repository's root: docker build -f deploy/Dockerfile -t lazaret .
FROM node:24-slim AS build
WORKDIR /src
COPY . .
RUN npm ci && npm pack --ignore-scripts --pack-destination /tmp

FROM node:24-slim
RUN --mount=from=build,source=/tmp,target=/packed npm install --global /packed/lazaret-*.tgz && npm cache clean --force
# Mount the config at /etc/lazaret, and set data_dir: /var/lib/lazaret in it.
RUN install -d -o node -g node -m 700 /var/lib/lazaret
VOLUME /var/lib/lazaret
USER node
WORKDIR /etc/lazaret
ENTRYPOINT ["lazaret"]
CMD ["run"]
