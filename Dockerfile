FROM node:26-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts && mkdir /package \
  && npm pack --ignore-scripts --silent && tar -xzf dubia-*.tgz -C / && mv node_modules /package/

FROM node:26-bookworm-slim
COPY --from=build /package /app
RUN install -d -o node -g node /data
USER node
ENV DUBIA_DATA=/data DUBIA_HOST=0.0.0.0
VOLUME /data
EXPOSE 8765
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]
