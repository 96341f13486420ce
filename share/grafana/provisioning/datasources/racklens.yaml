# Grafana fills in RACKLENS_URL and RACKLENS_TOKEN from its own environment.
apiVersion: 1
datasources:
  - name: racklens
    uid: racklens
    type: yesoreyeram-infinity-datasource
    url: $RACKLENS_URL
    jsonData:
      auth_method: bearerToken
      allowedHosts: [$RACKLENS_URL]
    secureJsonData:
      bearerToken: $RACKLENS_TOKEN
  # No shipped dashboard uses this one. Take it out if its plugin is not installed.
  - name: racklens (JSON)
    uid: racklens-json
    type: simpod-json-datasource
    access: proxy
    url: $RACKLENS_URL/api/v1/grafana
    jsonData:
      httpHeaderName1: Authorization
    secureJsonData:
      httpHeaderValue1: Bearer $RACKLENS_TOKEN
