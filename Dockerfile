FROM python:3.11-slim-bookworm AS base
# numba keys its cache by CPU model. With a fixed one, any machine can load the kernels.
ARG CPU=generic
ENV NUMBA_CPU_NAME=${CPU} \
    NUMBA_CPU_FEATURES="" \
    HORDEHOST_CACHE_DIR=/app/cache \
    PYTHONPYCACHEPREFIX=/app/bytecode \
    PATH=/app/bin:${PATH}


FROM base AS build
WORKDIR /source

COPY pyproject.toml constraints.txt ./
RUN python -m venv /app \
    && python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
    && pip install --no-cache-dir --no-compile --only-binary :all: --constraint constraints.txt --requirement requirements.txt

# Left to itself, pip would build with whichever backend is the newest.
COPY deploy/image/build-requirements.txt ./
RUN python -m venv /backend \
    && /backend/bin/pip install --no-cache-dir --no-deps --only-binary :all: --requirement build-requirements.txt

COPY README.md ./
COPY protocol protocol
COPY world world
COPY director director
COPY server server
COPY clients clients
COPY tools tools
COPY examples examples
COPY deploy/image/healthcheck.py ./
RUN /backend/bin/python -m hatchling build --target wheel \
    && pip install --no-cache-dir --no-compile --no-deps --no-index dist/*.whl \
    && pip uninstall --yes pip setuptools \
    && find /app/lib -type d -name tests -prune -exec rm -r {} + \
    && rm -r /app/bytecode \
    && install -m 644 healthcheck.py /app/ \
    && mkdir /data

# A read-only root keeps no bytecode, and the base image has none for the standard library.
RUN hordehost compile \
    && python -m compileall -q -x '/(test|idlelib|lib2to3|site-packages)/' "$(python -c 'import os; print(os.path.dirname(os.__file__))')" \
    && python -m compileall -q /app/lib


FROM base
COPY --from=build /app /app
COPY --from=build --chown=10001:10001 /data /data
# The default store is SQLite, under /data. Nothing else is ever written.
ENV HORDEHOST_HOST=0.0.0.0 \
    XDG_STATE_HOME=/data
USER 10001:10001
VOLUME /data
EXPOSE 7420
HEALTHCHECK --interval=5s --timeout=3s --start-period=30s CMD ["python", "-S", "/app/healthcheck.py"]
ENTRYPOINT ["hordehost"]
CMD ["serve"]
