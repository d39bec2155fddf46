FROM python:3.11-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/bhumitra \
    && /opt/bhumitra/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home bhumitra \
    && install -d -o bhumitra -m 700 /data
COPY --from=build /opt/bhumitra /opt/bhumitra
ENV PATH=/opt/bhumitra/bin:$PATH \
    BHUMITRA_DATABASE_URL=sqlite:////data/bhumitra.db
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["bhumitra"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
