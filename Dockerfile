ARG BASE=python:3.12-slim-bookworm

FROM ${BASE} AS build
COPY pyproject.toml README.md LICENSE NOTICE /source/
COPY schema /source/schema
COPY searchmcp /source/searchmcp
# pip compiles the bytecode, which a container's user could not write later.
RUN python3 -m venv /opt/searchmcp && /opt/searchmcp/bin/pip install --no-cache-dir --compile /source

FROM ${BASE}
ARG OCR_LANGUAGES="eng tha fas ara chi-sim chi-tra deu fra spa ita por nld pol rus"
RUN apt-get update \
    && apt-get install -y --no-install-recommends tesseract-ocr $(printf 'tesseract-ocr-%s ' ${OCR_LANGUAGES}) \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --no-create-home searchmcp \
    && install -d -o searchmcp /data \
    # A new named volume takes this mode, so that any --user can keep indexes there.
    && install -d -m 1777 /index \
    # Not writable until a folder is mounted here, since an export would end with the container.
    && install -d /export
COPY --from=build /opt/searchmcp /opt/searchmcp
# Of each setting's two names these are the ones that give way, so that -e works with either.
ENV PATH=/opt/searchmcp/bin:$PATH GROUPDOCS_MCP_STORAGE_PATH=/data HOME=/tmp
ENV SEARCHMCP_EXPORT_PATH=/export
USER 1000:1000
# Indexes go to /index only if something is mounted there. Else they would end with the container.
ENTRYPOINT ["/bin/sh", "-c", \
    "grep -qs ' /index ' /proc/mounts && export GROUPDOCS_MCP_INDEX_PATH=\"${GROUPDOCS_MCP_INDEX_PATH:-/index}\"; exec searchmcp \"$@\"", \
    "searchmcp"]
CMD ["serve"]
