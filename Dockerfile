FROM python:3.13-slim
LABEL io.modelcontextprotocol.server.name="io.github.wellkept/wellkept"

COPY pyproject.toml README.md LICENSE /src/
COPY wellkept /src/wellkept
RUN pip install --no-cache-dir '/src[llm,postgres]' \
    && rm -r /src \
    && useradd --uid 10001 --create-home wellkept \
    && install -d -o wellkept /data

USER 10001
ENV WELLKEPT_DIR=/data WELLKEPT_MODEL_DIR=/data/models
VOLUME /data
ENTRYPOINT ["wellkept"]
CMD ["serve"]
