# The small install: everything but training, evaluation and `reason`. See docs/production.md.
FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
ENV PIP_NO_CACHE_DIR=1
RUN python -m venv /opt/kbgraph && /opt/kbgraph/bin/python scripts/install_small.py

FROM python:3.11-slim
# The home is made here, or a folder that is mounted inside it would have Docker make it for root.
RUN useradd --create-home --uid 1000 kbgraph && install -d -o kbgraph /home/kbgraph/data
COPY --from=build /opt/kbgraph /opt/kbgraph
# This user cannot write to /opt, so Python keeps what it compiles elsewhere.
ENV PATH=/opt/kbgraph/bin:$PATH \
    PYTHONPYCACHEPREFIX=/tmp/bytecode \
    KBGRAPH_HOME=/home/kbgraph/data
USER 1000
WORKDIR /home/kbgraph
# The settings, the models and the downloads.
VOLUME /home/kbgraph
ENTRYPOINT ["kbgraph"]
CMD ["watch"]
