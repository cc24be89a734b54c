FROM python:3.13-slim AS build
RUN pip install --no-cache-dir 'uv>=0.9,<1'
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY wellkept wellkept
# uv, unlike pip, keeps to the tested versions that pyproject.toml lists.
ENV UV_PROJECT_ENVIRONMENT=/opt/wellkept UV_PYTHON_DOWNLOADS=never
RUN uv sync --no-dev --no-editable --extra llm --extra postgres

FROM python:3.13-slim
LABEL io.modelcontextprotocol.server.name="io.github.wellkept/wellkept"
COPY --from=build /opt/wellkept /opt/wellkept
RUN useradd --uid 10001 --create-home wellkept && install -d -m 700 -o wellkept /data

USER 10001
ENV PATH=/opt/wellkept/bin:$PATH WELLKEPT_DIR=/data WELLKEPT_MODEL_DIR=/data/models
VOLUME /data
ENTRYPOINT ["wellkept"]
CMD ["serve"]
